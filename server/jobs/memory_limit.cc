#include "server/jobs/memory_limit.h"

#include <fstream>
#include <string>

namespace cascade::server {

std::optional<uint64_t> MemoryForAJob(const std::filesystem::path& control_group) {
  bool killed_together = false;
  uint64_t limit = 0;  // No limit is spelt "max", which reads as 0.
  std::ifstream(control_group / "memory.oom.group") >> killed_together;
  std::ifstream(control_group / "memory.max") >> limit;
  if (!killed_together || limit == 0) return std::nullopt;

  // Cached files give way, so they do not count. A tenth stays for the server to grow into.
  uint64_t taken = limit / 10;
  std::ifstream usage(control_group / "memory.stat");
  std::string kind;
  for (uint64_t bytes = 0; usage >> kind >> bytes;) {
    if (kind == "anon" || kind == "shmem") taken += bytes;
  }
  return limit > taken ? limit - taken : 1;
}

}  // namespace cascade::server
