// What a search proposes, on functions whose best is known.
#include <cmath>
#include <set>

#include "model/text.hpp"
#include "search/search_plan.hpp"
#include "search/simulation.hpp"
#include "support/program.hpp"

namespace warpsweep::test {
namespace {

using ::testing::SizeIs;

// A benchmark with a parameter `n`, and the knobs k0 to k29.
class Proposals : public ::testing::Test {
 protected:
  using Knobs = std::vector<double>;
  using Cost = std::function<std::optional<double>(const Knobs&, double n)>;

  Proposals() {
    Variant tuned{.name = "tuned", .launch_kind = LaunchKind::own};
    for (int i = 0; i < 30; ++i) tuned.knobs.push_back({"k" + std::to_string(i), "", int64_t{4}});
    const Variant plain{.name = "plain", .block = {128}};
    manifest.plugins = {{"wide", "wide.so", "", {{"wide", "", "wide", {{"n", "", int64_t{1}}}, {tuned, plain}, {}}}}};
  }

  static std::string axes(int count, const std::string& values) {
    std::string text = "variant: tuned";
    for (int i = 0; i < count; ++i) text.append(", k").append(std::to_string(i)).append(": ").append(values);
    return text;
  }

  Plan plan(const std::string& sweep, const std::string& rest = "search: {cases: 100}") {
    manifest.spec_file = "s.yaml";
    manifest.spec_text = "benchmark: wide\nsweep: {" + sweep + "}\n" + rest;
    const Spec spec = parse_stored_spec(manifest);
    Plan made = plan_search(spec, spec.search.value_or(Search{}), manifest.plugins, DeviceKind::cuda);
    settings = made.search.value_or(Search{});
    space.emplace(search_space_of(manifest, settings));
    return made;
  }

  static Knobs knobs_of(const Proposal& proposal) {
    Knobs knobs;
    for (const Setting& knob : proposal.which.knobs) knobs.push_back(to_real(knob.value, {}, ""));
    return knobs;
  }

  Proposer::Lessons search(const Cost& cost, uint64_t seed = 1, size_t problem = 0, Proposer::Lessons teachers = {}) {
    const auto score = [&](const Proposal& one) {
      return cost(knobs_of(one), to_real(one.which.problem->params.front().value, {}, ""));
    };
    return space ? simulate_search(*space, problem, settings, seed, score, std::move(teachers)) : Proposer::Lessons{};
  }

  static double best_of(const Proposer::Lessons& found, size_t first = SIZE_MAX) {
    double best = HUGE_VAL;
    for (size_t i = 0; i < std::min(first, found.scores.size()); ++i)
      best = std::min(best, found.scores[i].value_or(HUGE_VAL));
    return best;
  }

  static Words labels_of(const Proposer::Lessons& found) {
    Words labels;
    for (const Proposal& proposal : found.state.proposals) labels.push_back(variant_label(proposal.which));
    return labels;
  }

  // 1 at its least. Four knobs matter, two of them together.
  static std::optional<double> valley(const Knobs& k, double /*n*/) {
    return 1 + std::pow(k[0] + k[1] - 13, 2) / 10 + std::abs(k[1] - 9) / 5 + std::pow(k[2] - 7, 2) / 20 +
           std::abs(k[3] - 2) / 4;
  }
  static std::optional<double> flat(const Knobs& /*k*/, double /*n*/) { return 1; }

  Manifest manifest;
  Search settings;
  std::optional<SearchSpace> space;
};

TEST_F(Proposals, AHundredTriesAmongATrillionComeTwiceAsNearTheBestAsRandomOnes) {
  EXPECT_EQ(plan(axes(12, "{from: 1, to: 10}")).sizes.begin()->second, (SpaceSize{1e12, 1e12, false}));
  double by_model = 0;
  double at_random = 0;
  for (uint64_t seed = 1; seed <= 5; ++seed) {
    settings.strategy = Strategy::model;
    by_model += best_of(search(valley, seed)) / 5;
    settings.strategy = Strategy::random;
    at_random += best_of(search(valley, seed)) / 5;
  }
  EXPECT_LT(by_model - 1, (at_random - 1) / 2) << by_model << " and " << at_random;
}

TEST_F(Proposals, TheSameSeedAndResultsGiveTheSameCasesEachOnce) {
  plan(axes(30, "[1, 2, 4, 7, 9]"));
  const Words first = labels_of(search(valley));
  EXPECT_EQ(first, labels_of(search(valley)));
  EXPECT_NE(first, labels_of(search(valley, 2)));
  EXPECT_NE(first, labels_of(search([](const Knobs& k, double /*n*/) { return k[5]; })));
  EXPECT_THAT(std::set(first.begin(), first.end()), SizeIs(100));
}

TEST_F(Proposals, TheBaselineAndEachVariantsDefaultsComeFirstAndThenWhatClaimsPin) {
  plan("k0: {from: 1, to: 1e6}, k1: [1, 5, 64], block: [32, 64, 128, 256]",
       "baseline: plain\nexpect: time(tuned, k0=777777) < time(plain, block=32)\nsearch: {cases: 4}");
  EXPECT_THAT(labels_of(search(flat)), ElementsAre("plain block=128", StartsWith("tuned k0=4 k1=5 "),
                                                   StartsWith("tuned k0=777777 k1=5 "), "plain block=32"));
}

TEST_F(Proposals, FailuresSteerItAway) {
  plan(axes(6, "{from: 1, to: 10}"));
  const Scores scores = search([](const Knobs& k, double n) { return k[4] > 4 ? std::nullopt : valley(k, n); }).scores;
  EXPECT_LT(std::count(scores.begin() + 50, scores.end(), std::nullopt), 12);
}

TEST_F(Proposals, ASpaceSmallerThanTheBudgetIsTriedWholeEvenIfItsSweepsOverlap) {
  plan("k0: [1, 2, 2, 3], k1: {from: 1, to: 20}, where: k0 < k1");
  const Proposer::Lessons found = search(flat);
  EXPECT_THAT(found.scores, SizeIs(19 + 18 + 17 + 1));
  EXPECT_TRUE(found.state.last.is_exhausted);
}

TEST_F(Proposals, ItMovesAlongEqualitiesThatOneCombinationInATrillionMeets) {
  const SpaceSize size =
      plan(axes(4, "{from: 1, to: 1e6}") + ", where: k0 == 2 * k1 and k1 + k2 == 600000", "search: {cases: 80}")
          .sizes.begin()
          ->second;
  EXPECT_TRUE(size.is_estimate);
  EXPECT_NEAR(size.legal, 5e11, 2e11);
  const Proposer::Lessons found = search([](const Knobs& k, double /*n*/) {
    EXPECT_TRUE(k[0] == 2 * k[1] && k[1] + k[2] == 600000);
    return 1 + std::abs(k[0] - 246000) / 1e6;
  });
  EXPECT_THAT(found.scores, SizeIs(80));
  EXPECT_LT(best_of(found), 1.002);
}

TEST_F(Proposals, ItFindsCasesWhereOneInAMillionIsLegalAndNoneIsNearAnother) {
  plan(axes(4, "{from: 1, to: 1000}") + ", where: (k0 * k1 * 7919 + k2 * k3 * 104729 + k0 * k3) % 1000003 == 17",
       "search: {cases: 5}");
  const auto cost = [](const Knobs& k, double /*n*/) {
    EXPECT_EQ(std::fmod(k[0] * k[1] * 7919 + k[2] * k[3] * 104729 + k[0] * k[3], 1000003), 17);
    return k[0];
  };
  EXPECT_THAT(search(cost).scores, SizeIs(5));
}

TEST_F(Proposals, AnEmptySpaceNamesItsConditionWhetherOrNotItCanBeListed) {
  EXPECT_EQ(plan(axes(12, "{from: 1, to: 10}") + ", where: [k0 > 2, k5 > k6 + 9]").why_empty,
            "`k5 > (k6+9)` (s.yaml:2) is never true");
  EXPECT_THAT(plan(axes(4, "{from: 1, to: 1e4}") + ", where: [k0 + k1 + k2 + k3 > 9, k0 + k1 + k2 + k3 < 3]").why_empty,
              AllOf(HasSubstr("< 3`"), HasSubstr("was not true of any combination that was tried")));
}

TEST_F(Proposals, ASecondProblemStartsFromWhatTheFirstLearnt) {
  plan(axes(8, "{from: 1, to: 10}") + ", n: [1, 2]");
  const Cost shifted = [](const Knobs& k, double n) {
    return n * valley(k, n).value_or(0) + std::abs(k[4] - 4 * n) / 10;
  };
  double taught = 0;
  double untaught = 0;
  for (uint64_t seed = 1; seed <= 3; ++seed) {
    taught += best_of(search(shifted, seed, 1, search(shifted, seed)), 20) / 3;
    untaught += best_of(search(shifted, seed, 1), 20) / 3;
  }
  EXPECT_LT(taught - 2, (untaught - 2) / 2) << taught << " and " << untaught;
}

TEST_F(Proposals, AMistakeInTheSettingsOrAnAxisIsNamedBeforeAnythingRuns) {
  for (const auto& [settings_text, message] : std::vector<std::pair<std::string, std::string>>{
           {"search: 200", "must be a mapping"},
           {"search: {minimize: time}", "s.yaml:3:1: a search needs a budget"},
           {"search: {cases: 0}", "must be from 1 to"},
           {"search: {case: 9}", "did you mean `cases`?"},
           {"search: {cases: 9, minimize: tim}", "did you mean `time`?"},
           {"search: {cases: 9, minimize: time, maximize: bandwidth}", "not both"},
           {"search: {time: 5 weeks}", "unknown unit"},
           {"search: {cases: 9, strategy: genetic}", "choose from model, random"},
           {"search: {cases: 1}", "tries every variant, and wide has 2"},
           {"search: {cases: 9}\nmeasure: {drop: 0.5}", "such as 1.5"}}) {
    EXPECT_THAT(error_of([&, &text = settings_text] { plan("k0: [1, 2]", text); }), HasSubstr(message));
  }
  EXPECT_THAT(error_of([&] { plan("k0: [1, 2, 3], k1: 6 / (k0 - 2)"); }), HasSubstr("division by zero"));
  EXPECT_THAT(error_of([&] { plan("n: {from: 1, to: 1e6}"); }), HasSubstr("too many problems"));
}

}  // namespace
}  // namespace warpsweep::test
