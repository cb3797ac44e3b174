#include "server/jobs/memory_limit.h"

#include <gtest/gtest.h>

#include "tests/support/temp_dir.h"

namespace cascade::server {
namespace {

TEST(MemoryForAJob, IsWhatIsLeftWhereAGroupIsKilledTogether) {
  const test::TempDir group;
  EXPECT_EQ(MemoryForAJob(group.path()), std::nullopt);
  group.Write("memory.max", "1000\n");
  group.Write("memory.stat", "anon 200\nfile 700\nshmem 50\nanon_thp 100\n");
  group.Write("memory.oom.group", "0\n");
  EXPECT_EQ(MemoryForAJob(group.path()), std::nullopt);
  group.Write("memory.oom.group", "1\n");
  EXPECT_EQ(MemoryForAJob(group.path()), 650);
  group.Write("memory.max", "200\n");
  EXPECT_EQ(MemoryForAJob(group.path()), 1);
  group.Write("memory.max", "max\n");
  EXPECT_EQ(MemoryForAJob(group.path()), std::nullopt);
}

}  // namespace
}  // namespace cascade::server
