// How cases are shared among tasks and workers.
#include "cluster/shards.hpp"
#include "schedule/list_scheduler.hpp"
#include "support/demo.hpp"

namespace warpsweep::test {
namespace {

using Sizes = std::vector<uint64_t>;

// The shards' sizes, once it has checked that together they are the cases, in order.
Sizes cut(const Sizes& problems, uint64_t count) {
  PendingCases pending;
  for (uint64_t problem = 0; problem < problems.size(); ++problem) {
    for (uint64_t i = 0; i < problems[problem]; ++i)
      pending.push_back({.position = pending.size(), .problem = problem});
  }
  Sizes sizes;
  uint64_t next = 0;
  for (const PendingCases& shard : cut_into_shards(pending, count)) {
    sizes.push_back(shard.size());
    for (const PendingCase& item : shard) EXPECT_EQ(item.position, next++);
  }
  EXPECT_EQ(next, pending.size());
  return sizes;
}

TEST(Shards, AProblemStaysWholeWhileThatLeavesEnough) {
  EXPECT_THAT(cut({10, 10, 10, 10, 10}, 2), ElementsAre(20, 30));
  EXPECT_THAT(cut({7, 1, 9, 3}, 4), ElementsAre(7, 1, 9, 3));
  EXPECT_THAT(cut({10, 20}, 3), ElementsAre(10, 10, 10));
  EXPECT_THAT(cut({3}, 9), ElementsAre(1, 1, 1));
}

TEST(Shards, AProblemFarLargerThanAShareIsSplit) { EXPECT_THAT(cut({1, 1, 1, 1, 96}, 4), Each(::testing::Le(36))); }

TEST(Shards, ThereAreAlwaysAsManyAsAskedAndNoneIsEmpty) {
  for (const Sizes& problems : {Sizes{50}, Sizes{1, 40, 1, 8}, Sizes{30, 1, 1, 1, 1, 16}, Sizes(50, 1)}) {
    for (uint64_t count = 1; count <= 50; ++count)
      EXPECT_THAT(cut(problems, count), AllOf(::testing::SizeIs(count), Not(Contains(0))));
  }
}

// "rows:block" of the cases that each worker gets, when they ask in turn.
std::vector<std::string> share_out(const std::string& sweep, const std::vector<std::string>& models) {
  const Scratch scratch;
  const Run run = Run::create(scratch.path(), {}, plan_of("benchmark: demo\nsweep: " + sweep).cases);
  const PendingCases pending = pending_cases(run, {});
  ListScheduler scheduler(run, pending, models);
  std::vector<std::string> shares(models.size());
  for (size_t turn = 0; turn < pending.size() * models.size(); ++turn) {
    if (const std::optional<ScheduledCase> next = scheduler.next(turn % models.size(), {}))
      shares[turn % models.size()] +=
          to_text(next->which.problem->params[1].value) + ":" + next->which.launch->block + " ";
  }
  return shares;
}

TEST(ListScheduling, AWorkerTakesAWholeProblem) {
  EXPECT_THAT(share_out("{variant: plain, rows: [1, 2, 3], block: [1, 2]}", {"A", "A"}),
              ElementsAre("1:1 1:2 3:1 3:2 ", "2:1 2:2 "));
}

TEST(ListScheduling, TheLastProblemIsSharedButNeverBetweenModels) {
  const std::string sweep = "{variant: plain, block: {from: 1, to: 5}}";
  EXPECT_THAT(share_out(sweep, {"A", "A"}), ElementsAre("8:1 8:2 8:3 ", "8:4 8:5 "));
  EXPECT_THAT(share_out(sweep, {"A", "B"}), ElementsAre("8:1 8:2 8:3 8:4 8:5 ", ""));
}

}  // namespace
}  // namespace warpsweep::test
