// How a search is ranked, and what its report says of it.
#include <sstream>
#include <utility>

#include "report/text/progress.hpp"
#include "results/effects.hpp"
#include "results/playoff.hpp"
#include "search/random.hpp"
#include "support/held_run.hpp"

namespace warpsweep::test {
namespace {

TEST(Effects, OnlyFactorsThatMatterGetAShareAndOneThatFollowsAnotherGetsNone) {
  Random random(1);
  std::vector<Levels> factors(20);
  std::vector<double> results;
  for (int i = 0; i < 200; ++i) {
    for (Levels& levels : factors) levels.push_back(random.below(4));
    factors[9].back() = factors[2].back();
    results.push_back(3.0 * static_cast<double>(factors[2].back()) + (factors[7].back() == 1 ? 4 : 0) +
                      random.below(3));
  }
  std::vector<double> shares = explained_shares(factors, results);
  EXPECT_NEAR(std::exchange(shares[2], 0), 0.75, 0.08);
  EXPECT_NEAR(std::exchange(shares[7], 0), 0.2, 0.08);
  EXPECT_THAT(shares, Each(0));
  EXPECT_THAT(explained_shares(factors, std::vector<double>(200, 1)), Each(0));
}

TEST(Objectives, ARateKeepsTheTiesAndPlayoffOfTheTimeUnlessTheWorkDiffers) {
  std::vector records{timed_record("a", 1, 0.1), timed_record("b", 1.05, 0.1)};
  records[0].outcome.metrics["bandwidth"] = 100 / 1.0;
  records[1].outcome.metrics["bandwidth"] = 100 / 1.05;
  const Manifest manifest{.search = Search{.objective = {"bandwidth", true}}};
  EXPECT_EQ(choose_finalists(contests_of(records, manifest).at(0)).size(), 2U);
  records[1].outcome.metrics["bandwidth"] = 200;
  const Contest contest = contests_of(records, manifest).at(0);
  EXPECT_EQ(contest.best->labels->variant, "b");
  EXPECT_EQ(contest.ties(), 0U);
  EXPECT_THAT(choose_finalists(contest), IsEmpty());
}

TEST(Objectives, TheProgressLineShowsTheBestSoFarWithOrWithoutATotal) {
  for (const std::optional<uint64_t> total : {std::optional<uint64_t>(4), std::optional<uint64_t>()}) {
    std::ostringstream out;
    Progress progress(out, 100, total);
    progress.leading(0.002);
    progress.finished(timed_record("a", 0.002));
    progress.running(timed_record("b", 1).which);
    EXPECT_THAT(out.str(), HasSubstr(total ? " 1/4, best 2.000 ms" : " 1, best 2.000 ms"));
  }
}

}  // namespace
}  // namespace warpsweep::test
