#include "cascadectl/opencv_flags.h"

#include <algorithm>
#include <set>

#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>

namespace cascade::cli {

absl::Status ParseOpenCvFlags(const std::vector<Argument>& flags,
                              const std::vector<std::string>& words) {
  const auto find = [&](const std::string& word) {
    return std::ranges::find_if(
        flags, [&](const Argument& flag) { return absl::EqualsIgnoreCase(flag.name, word); });
  };
  std::set<std::string> given;
  for (size_t i = 0; i < words.size(); ++i) {
    const auto flag = find(words[i]);
    if (flag == flags.end()) {
      return UsageError(absl::StrCat("unknown flag ", words[i], "; --help lists them all"));
    }
    given.insert(flag->name);
    const bool value_follows = i + 1 < words.size() && find(words[i + 1]) == flags.end();
    const bool takes_value = !flag->value_name.empty();
    if (takes_value && !value_follows && !flag->value_name.starts_with('[')) {
      return UsageError(absl::StrCat(flag->name, " needs a value: ", flag->value_name));
    }
    const absl::Status status = flag->parse(takes_value && value_follows ? words[++i] : "yes");
    if (!status.ok()) return UsageError(absl::StrCat(flag->name, ": ", status.message()));
  }
  for (const Argument& flag : flags) {
    if (flag.required && !given.contains(flag.name)) {
      return UsageError(absl::StrCat(flag.name, " ", flag.value_name, " is required"));
    }
  }
  return absl::OkStatus();
}

std::string DescribeOpenCvFlags(const std::vector<Argument>& flags) {
  std::string text = "OpenCV's flags:";
  for (const Argument& flag : flags) {
    absl::StrAppendFormat(&text, "\n  %-29s %s", flag.name + " " + flag.value_name, flag.help);
  }
  return text;
}

}  // namespace cascade::cli
