#include "system/limits.hpp"

#include <gtest/gtest.h>

#include "build/builder.hpp"

namespace warpsweep::test {
namespace {

constexpr uint64_t gibibyte = uint64_t{1} << 30;

TEST(MachineLimits, TheTightestControlGroupOfVersion2Holds) {
  const TemporaryFolder root;
  write_file(root.path() / "proc/self/cgroup", "0::/pod/task\n");
  write_file(root.path() / "proc/meminfo", "MemTotal: 999999999 kB\nMemAvailable: 8388608 kB\n");
  write_file(root.path() / "sys/fs/cgroup/pod/task/cpu.max", "max 100000\n");
  write_file(root.path() / "sys/fs/cgroup/pod/task/memory.max", "max\n");
  EXPECT_EQ(core_quota(root.path()), UINT_MAX);
  EXPECT_EQ(free_memory(root.path()), 8 * gibibyte);
  write_file(root.path() / "sys/fs/cgroup/pod/cpu.max", "4950000 100000\n");
  write_file(root.path() / "sys/fs/cgroup/pod/memory.max", "5000\n");
  write_file(root.path() / "sys/fs/cgroup/pod/memory.stat", "anon 1000\nfile 3900\n");
  EXPECT_EQ(core_quota(root.path()), 50);
  EXPECT_EQ(free_memory(root.path()), 4000);
}

TEST(MachineLimits, AContainerOfVersion1SeesItsOwnGroupAtTheTop) {
  const TemporaryFolder root;
  write_file(root.path() / "proc/self/cgroup", "5:memory:/docker/abc\n4:cpu,cpuacct:/docker/abc\n");
  write_file(root.path() / "sys/fs/cgroup/cpu/cpu.cfs_quota_us", "300000\n");
  write_file(root.path() / "sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n");
  write_file(root.path() / "sys/fs/cgroup/memory/memory.limit_in_bytes", "900\n");
  write_file(root.path() / "sys/fs/cgroup/memory/memory.stat", "rss 1\ntotal_rss 200\n");
  EXPECT_EQ(core_quota(root.path()), 3);
  EXPECT_EQ(free_memory(root.path()), 700);
}

TEST(MachineLimits, ThePoolHasAsManyBuildsAsTheCoresAndTheMemoryHold) {
  EXPECT_EQ(builds_that_fit(50, 100 * gibibyte, gibibyte / 4), 50);
  EXPECT_EQ(builds_that_fit(50, 100 * gibibyte, 4 * gibibyte), 20);
  EXPECT_EQ(builds_that_fit(50, gibibyte, 4 * gibibyte), 1);
}

}  // namespace
}  // namespace warpsweep::test
