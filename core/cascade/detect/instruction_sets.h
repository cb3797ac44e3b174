#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <absl/status/status.h>

#include "cascade/base/export.h"

namespace cascade {

// Highway's names (AVX3 is AVX-512) for the instruction sets that both the kernels and this CPU
// have. The first is the best, and is used by default. All give the same results.
CASCADE_EXPORT std::vector<std::string> InstructionSets();

// Makes the whole process use one of them, for tests and benchmarks. No scan may be running.
CASCADE_EXPORT absl::Status UseInstructionSet(std::string_view name);

}  // namespace cascade
