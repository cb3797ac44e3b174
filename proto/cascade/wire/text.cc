#include "cascade/wire/text.h"

#include <algorithm>

#include <absl/strings/ascii.h>
#include <nlohmann/json.hpp>

namespace cascade::wire {

std::string ValidUtf8(std::string_view text) {
  if (std::ranges::all_of(text, absl::ascii_isascii)) return std::string(text);
  using nlohmann::json;
  return json::parse(json(text).dump(-1, ' ', false, json::error_handler_t::replace));
}

}  // namespace cascade::wire
