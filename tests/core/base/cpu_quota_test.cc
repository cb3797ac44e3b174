#include "cascade/base/cpu_quota.h"

#include <gtest/gtest.h>

#include "tests/support/temp_dir.h"

namespace cascade {
namespace {

TEST(CpuQuota, RoundsAVersionOneQuotaUp) {
  const test::TempDir mount;
  mount.Write("cpu/cpu.cfs_quota_us", "250000\n");
  mount.Write("cpu/cpu.cfs_period_us", "100000\n");
  EXPECT_EQ(CpuQuota(mount.path(), mount.Write("self", "3:cpu,cpuacct:/\n")), 3);
}

TEST(CpuQuota, TakesTheTightestGroupAboveTheProcess) {
  const test::TempDir mount;
  mount.Write("cpu.max", "800000 100000\n");
  mount.Write("pod/cpu.max", "200000 100000\n");
  mount.Write("pod/app/cpu.max", "max 100000\n");
  EXPECT_EQ(CpuQuota(mount.path(), mount.Write("self", "0::/pod/app\n")), 2);
}

TEST(CpuQuota, IsAbsentWithoutALimit) {
  const test::TempDir mount;
  mount.Write("cpu.max", "max 100000\n");
  mount.Write("cpu/cpu.cfs_quota_us", "-1\n");
  mount.Write("cpu/cpu.cfs_period_us", "100000\n");
  EXPECT_EQ(CpuQuota(mount.path(), mount.Write("self", "0::/\n")), std::nullopt);
}

}  // namespace
}  // namespace cascade
