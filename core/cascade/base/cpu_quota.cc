#include "cascade/base/cpu_quota.h"

#include <algorithm>
#include <cstdint>
#include <fstream>
#include <string>

namespace cascade {

std::optional<int> CpuQuota(const std::filesystem::path& mount,
                            const std::filesystem::path& membership) {
  std::optional<int> cores;
  // No limit is spelt "max" or -1, and neither reads as a positive number.
  const auto obey = [&](std::istream& quota_text, std::istream& period_text) {
    int64_t quota = 0;
    int64_t period = 0;
    if (!(quota_text >> quota && period_text >> period) || quota <= 0 || period <= 0) return;
    const int granted = static_cast<int>((quota + period - 1) / period);
    cores = std::min(granted, cores.value_or(granted));
  };

  std::ifstream quota(mount / "cpu/cpu.cfs_quota_us");
  std::ifstream period(mount / "cpu/cpu.cfs_period_us");
  obey(quota, period);

  // In version 2 every group from the process's own up to the root can set a limit.
  std::filesystem::path group;
  std::ifstream groups(membership);
  for (std::string line; std::getline(groups, line);) {
    if (line.starts_with("0::/")) group = line.substr(4);
  }
  for (;; group = group.parent_path()) {
    std::ifstream limit(mount / group / "cpu.max");
    obey(limit, limit);
    if (!group.has_relative_path()) return cores;
  }
}

}  // namespace cascade
