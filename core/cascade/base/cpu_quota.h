#pragma once

#include <filesystem>
#include <optional>

namespace cascade {

// The cores, rounded up, that control groups (version 1 or 2) grant the process; nothing if they
// set no limit. `mount` is where they are mounted and `membership` is the process's cgroup file.
std::optional<int> CpuQuota(const std::filesystem::path& mount,
                            const std::filesystem::path& membership);

}  // namespace cascade
