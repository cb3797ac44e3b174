#pragma once

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include <absl/status/status.h>
#include <absl/strings/str_cat.h>

namespace cascade {

// Adds the sentence unless the list has it already, as it may when a job is resumed.
inline void Warn(std::vector<std::string>& warnings, std::string sentence) {
  if (std::ranges::find(warnings, sentence) == warnings.end()) {
    warnings.push_back(std::move(sentence));
  }
}

// Only the first few files are named.
inline void WarnUnreadable(std::vector<std::string>& warnings, const std::string& file,
                           const absl::Status& cause) {
  Warn(warnings, warnings.size() < 20
                     ? absl::StrCat(file, " was left out: ", cause.message(), ".")
                     : "More files were left out because they could not be decoded.");
}

}  // namespace cascade
