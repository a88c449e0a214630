// How cases are shared among tasks and workers.
#include "cluster/shards.hpp"
#include "runner/dealer.hpp"
#include "support/demo.hpp"

namespace warpsweep::test {
namespace {

using Sizes = std::vector<uint64_t>;

// The shards' sizes, once it has checked that together they are the tickets, in order.
Sizes cut(const Sizes& problems, uint64_t count) {
  Tickets tickets;
  for (uint64_t problem = 0; problem < problems.size(); ++problem) {
    for (uint64_t i = 0; i < problems[problem]; ++i)
      tickets.push_back({.position = tickets.size(), .problem = problem});
  }
  Sizes sizes;
  uint64_t next = 0;
  for (const Tickets& shard : cut_into_shards(tickets, count)) {
    sizes.push_back(shard.size());
    for (const Ticket& ticket : shard) EXPECT_EQ(ticket.position, next++);
  }
  EXPECT_EQ(next, tickets.size());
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
std::vector<std::string> deal(const std::string& sweep, const std::vector<std::string>& models) {
  const Scratch scratch;
  const Run run = Run::create(scratch.path(), {}, plan_of("benchmark: demo\nsweep: " + sweep).cases);
  const Tickets tickets = open_tickets(run, {});
  Dealer dealer(run, tickets, models);
  std::vector<std::string> hands(models.size());
  for (size_t turn = 0; turn < tickets.size() * models.size(); ++turn) {
    if (const std::optional<Dealer::Deal> next = dealer.next(turn % models.size()))
      hands[turn % models.size()] +=
          to_text(next->which.problem->params[1].value) + ":" + next->which.launch->block + " ";
  }
  return hands;
}

TEST(Dealer, AWorkerTakesAWholeProblem) {
  EXPECT_THAT(deal("{variant: plain, rows: [1, 2, 3], block: [1, 2]}", {"A", "A"}),
              ElementsAre("1:1 1:2 3:1 3:2 ", "2:1 2:2 "));
}

TEST(Dealer, TheLastProblemIsSharedButNeverBetweenModels) {
  const std::string sweep = "{variant: plain, block: {from: 1, to: 5}}";
  EXPECT_THAT(deal(sweep, {"A", "A"}), ElementsAre("8:1 8:2 8:3 ", "8:4 8:5 "));
  EXPECT_THAT(deal(sweep, {"A", "B"}), ElementsAre("8:1 8:2 8:3 8:4 8:5 ", ""));
}

}  // namespace
}  // namespace warpsweep::test
