#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace cascade::wire {

inline constexpr size_t kDigestBytes = 32;

// The SHA-256 digest, as raw bytes, by which a chunk is known.
std::string Digest(std::string_view bytes);

// So many bytes from the system's secure generator, in hexadecimal.
std::string RandomHex(size_t bytes);

}  // namespace cascade::wire
