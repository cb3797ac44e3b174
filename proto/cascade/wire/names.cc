#include "cascade/wire/names.h"

#include <algorithm>

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>

#include "cascade/dataset/text.h"

namespace cascade::wire {
namespace {

constexpr size_t kMaxNameLength = 100;

bool IsName(std::string_view text) {
  return !text.empty() && text.size() <= kMaxNameLength && absl::ascii_isalnum(text.front()) &&
         std::ranges::all_of(text, [](char c) {
           return absl::ascii_isalnum(c) || c == '_' || c == '-' || c == '.';
         });
}

absl::Status NameError(std::string_view text, const char* kind, const char* first) {
  return absl::InvalidArgumentError(
      absl::StrCat(Quoted(text), " cannot name ", kind, ": use 1 to ", kMaxNameLength,
                   " of a-z, A-Z, 0-9, _, - and ., starting with ", first));
}

}  // namespace

absl::Status CheckModelName(std::string_view name) {
  return IsName(name) ? absl::OkStatus() : NameError(name, "a model", "a letter or a digit");
}

absl::Status CheckAliasName(std::string_view alias) {
  return IsName(alias) && absl::ascii_isalpha(alias.front())
             ? absl::OkStatus()
             : NameError(alias, "an alias", "a letter");
}

std::string VersionName(const v1::Model& model) {
  return model.version() == 0 ? model.name() : absl::StrCat(model.name(), "@", model.version());
}

}  // namespace cascade::wire
