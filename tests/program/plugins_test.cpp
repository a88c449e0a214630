// Plugins that use each part of the sdk, and are right, come out `ok`.
#include "model/text.hpp"
#include "support/program.hpp"

namespace warpsweep::test {
namespace {

using Plugins = DeviceTest;

TEST_P(Plugins, IntrinsicsFlagsAndLocksWorkAsCudaDefinesThem) {
  expect_right("sweep: [{benchmark: idioms}, {benchmark: relay}]", {"sm_75"});
}

TEST_P(Plugins, TheUsualToleranceAllowsForCancellation) { expect_right("benchmark: stencil"); }

TEST_P(Plugins, AnInoutIsRestoredBeforeEveryLaunch) {
  expect_right("benchmark: saxpy\nsweep: {n: 5000, dtype: [f32, f64], a: [2, -0.7], grid: [auto, 3]}");
}

TEST_P(Plugins, ABenchmarkMayBringItsOwnCheckAndMetric) {
  const Result result = run("benchmark: sort\nsweep: {keys: reversed, n: 16, block: 32, variant: [odd_even, zeros]}");
  EXPECT_THAT(statuses(), ElementsAre("odd_even ok", "zeros wrong"));
  // Only the unsorted input takes this many, so the last launch saw it too.
  EXPECT_EQ(records().at(0).outcome.metric("swaps"), 16 * 15 / 2);
  EXPECT_THAT(result.out, AllOf(HasSubstr("swaps"), HasSubstr("these are not the keys, in order")));
}

TEST_P(Plugins, HostBuffersAndSideStreamsWork) {
  expect_right("benchmark: pipeline\nsweep: {pinned: [true, false], chunks: [1, 5]}");
}

TEST_P(Plugins, ARivalIsRankedWithTheBenchmarkThatItRaces) {
  const Result result = run(R"(sweep:
  - {benchmark: transpose, variant: padded, rows: 64, cols: 96}
  - {benchmark: rival, rows: 64, cols: 96, per_thread: [1, 64], block: [256, 1024]})");
  EXPECT_THAT(statuses(), ElementsAre("padded ok", "staged ok", "staged ok", "staged ok", "staged skipped"));
  EXPECT_THAT(records().back().outcome.message, StartsWith("262144 bytes of shared memory are above"));
  EXPECT_THAT(lines_of(result.out), Contains(HasSubstr("rows=64")).Times(1));
  EXPECT_THAT(result.out, HasSubstr("rival staged per_thread=64"));
}

TEST_P(Plugins, PluginsWithTheSameKernelNameEachRunTheirOwn) {
  for (const char* order :
       {"[{benchmark: twin_a}, {benchmark: twin_b}]", "[{benchmark: twin_b}, {benchmark: twin_a}]"}) {
    remove_all(scratch.path() / "run");
    run(std::string("sweep: ") + order);
    EXPECT_THAT(statuses(), ElementsAre("mark ok", "mark ok"));
  }
}

TEST_P(Plugins, ARunUsesItsOwnCopyOfThePluginAndCanBeMoved) {
  std::filesystem::copy(test_plugin("test-plugins"), scratch.path() / "mine");
  scratch.write("twin.yaml", "benchmark: twin_a\nplugins: mine");
  ASSERT_EQ(warpsweep({"check", "twin.yaml", "--out", "planned", "--device", GetParam()}).status, 0);
  remove_all(scratch.path() / "mine");
  rename(scratch.path() / "planned", scratch.path() / "run");
  EXPECT_EQ(warpsweep({"run", "run"}).status, 0);
}

TEST_P(Plugins, ReplayChecksOneCaseAndStoresNothing) {
  run("benchmark: faults\nsweep: {variant: [good, half]}");
  const std::vector<Record> all = records();
  const Result good = warpsweep({"replay", "run", to_hex(all.at(0).which.id)});
  const Result half = warpsweep({"replay", "run", to_hex(all.at(1).which.id).substr(0, 8)});
  EXPECT_EQ(good.status, 0) << good.err;
  EXPECT_EQ(half.status, 1);
  EXPECT_THAT(half.out, AllOf(StartsWith("wrong"), HasSubstr("at index 500")));
  EXPECT_EQ(record_lines().size(), 2U);
}

WARPSWEEP_ON_EVERY_DEVICE(Plugins);

}  // namespace
}  // namespace warpsweep::test
