#include "cascade/detect/instruction_sets.h"

#include <algorithm>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <hwy/targets.h>

namespace cascade {
namespace {

// Taken once, because choosing one hides the others.
const std::vector<int64_t>& Targets() {
  static const std::vector<int64_t> targets = [] {
    std::vector<int64_t> usable;
    const int64_t all = (hwy::SupportedTargets() & HWY_TARGETS) | HWY_STATIC_TARGET;
    for (int64_t rest = all; rest != 0; rest &= rest - 1) usable.push_back(rest & -rest);
    return usable;
  }();
  return targets;
}

}  // namespace

std::vector<std::string> InstructionSets() {
  std::vector<std::string> names(Targets().size());
  std::ranges::transform(Targets(), names.begin(), hwy::TargetName);
  return names;
}

absl::Status UseInstructionSet(std::string_view name) {
  const auto target = std::ranges::find(Targets(), name, hwy::TargetName);
  if (target == Targets().end()) {
    return absl::InvalidArgumentError(absl::StrCat("this CPU has no ", std::string(name), ", only ",
                                                   absl::StrJoin(InstructionSets(), ", ")));
  }
  hwy::SetSupportedTargetsForTest(*target);
  return absl::OkStatus();
}

}  // namespace cascade
