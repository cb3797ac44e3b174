#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>

namespace cascade::server {

// Kubernetes has the kernel kill all of a container that runs out of memory. A job that did so
// would take its server along, and then the next one that took it up. In such a control group this
// is the bytes that a job may still allocate; in any other, nothing.
std::optional<uint64_t> MemoryForAJob(const std::filesystem::path& control_group);

}  // namespace cascade::server
