#pragma once

#include <string>
#include <vector>

#include <absl/status/status.h>

#include "cascadectl/command.h"

// The flags of OpenCV's tools, which have one dash and a long name.
namespace cascade::cli {

// Fills the targets of `flags` from `words`. A value name in brackets may be left out.
absl::Status ParseOpenCvFlags(const std::vector<Argument>& flags,
                              const std::vector<std::string>& words);

// Lists them for --help.
std::string DescribeOpenCvFlags(const std::vector<Argument>& flags);

}  // namespace cascade::cli
