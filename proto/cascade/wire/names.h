#pragma once

#include <string>
#include <string_view>

#include <absl/status/status.h>

#include "cascade/v1/model.pb.h"

namespace cascade::wire {

// Each fails with INVALID_ARGUMENT, stating the rule.
absl::Status CheckModelName(std::string_view name);
absl::Status CheckAliasName(std::string_view alias);

// "cars@3", or the bare name of a model from a folder.
std::string VersionName(const v1::Model& model);

}  // namespace cascade::wire
