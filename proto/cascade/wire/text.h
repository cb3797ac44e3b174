#pragma once

#include <string>
#include <string_view>

namespace cascade::wire {

// A protobuf string must be UTF-8, which a file's name or a label need not be. Bad bytes become
// U+FFFD.
std::string ValidUtf8(std::string_view text);

}  // namespace cascade::wire
