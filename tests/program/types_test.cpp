// Each type of result is compared as what it is, and tolerances can be lived with.
#include <regex>

#include "support/program.hpp"

namespace warpsweep::test {
namespace {

class Types : public DeviceTest {
 protected:
  std::vector<Outcome> outcomes_of(const std::string& spec_text, const Words& more = {}) {
    remove_all(scratch.path() / "run");
    const Result result = run(spec_text, more);
    EXPECT_LT(result.status, 2) << result.err;
    std::vector<Outcome> outcomes;
    for (const Record& record : records()) outcomes.push_back(record.outcome);
    return outcomes;
  }
  // Empty for an `ok` case.
  std::vector<std::string> messages_of(const std::string& spec_text, const Words& more = {}) {
    std::vector<std::string> messages;
    for (const Outcome& outcome : outcomes_of(spec_text, more)) messages.push_back(outcome.message);
    return messages;
  }
};

TEST_P(Types, InEveryRealARoundingPassesAndAWrongIndexDoesNot) {
  const std::vector<Outcome> all =
      outcomes_of("benchmark: reals\nsweep: {dtype: [f32, f16, bf16, e4m3, e5m2], tolerance: [usual, given]}");
  ASSERT_EQ(all.size(), 20U);
  for (size_t i = 0; i < all.size(); i += 2) {
    EXPECT_TRUE(all[i].verified) << all[i].message;
    EXPECT_LE(all[i].metrics.at("error.worst"), 1);
    EXPECT_THAT(all[i].warnings, Not(Contains(HasSubstr("tolerance"))));
    EXPECT_THAT(all[i + 1].message, ::testing::ContainsRegex("has [0-9.]+ at index [0-9]+, where [0-9.]+ is expected"));
    EXPECT_THAT(all[i + 1].message, Not(HasSubstr("less exact")));
    EXPECT_GT(all[i + 1].metrics.at("error.worst"), 1);
  }
}

TEST_P(Types, AVectorIsComparedByComponentAndAStructByMember) {
  const auto changed = [&](const std::string& dtype, const std::string& bytes, int change = 1) {
    return messages_of("benchmark: elements\nsweep: {dtype: " + dtype + ", byte: " + bytes +
                       ", change: " + std::to_string(change) + "}");
  };
  // A real's low byte is a rounding, and its high one is not.
  EXPECT_THAT(changed("b128", "[8, 11]"), ElementsAre("", HasSubstr("at index 5 (byte 8 of the element), where 1.")));
  EXPECT_THAT(changed("b32", "[2, 3]"), ElementsAre("", HasSubstr("at index 5 (byte 2 of the element), where 1.")));
  EXPECT_THAT(changed("b64", "[4, 7]"), ElementsAre("", HasSubstr("(byte 4 of the element)")));
  EXPECT_THAT(changed("b24", "2"), ElementsAre(HasSubstr("at index 5 (byte 2 of the element)")));
  EXPECT_THAT(changed("word", "0"), ElementsAre(HasSubstr("at index 5"))) << "a union has no tolerance";
  // Padding, and the low bytes of two reals.
  EXPECT_THAT(changed("b384", "[1, 3, 14, 33, 47, 4, 24]"), AllOf(::testing::SizeIs(7), Each("")));
  EXPECT_THAT(changed("b384", "32", 8), ElementsAre("")) << "the bits beside a bit-field";
  EXPECT_THAT(changed("b384", "[0, 7, 12, 30, 32, 39]"),
              ElementsAre(HasSubstr("has 113 at index 5 (byte 0"), HasSubstr("has 6 at index 5 (byte 4"),
                          HasSubstr("has 4 at index 5 (byte 12"), HasSubstr("where -2.5 is expected"),
                          HasSubstr("(byte 32"), HasSubstr("(byte 39")));
}

TEST_P(Types, NanPassesOnlyWhereItIsExpectedExactly) {
  EXPECT_THAT(messages_of("benchmark: nans"),
              ElementsAre("", "", HasSubstr("has 1.5 at index 3, where nan is expected"),
                          HasSubstr("has nan at index 0"), HasSubstr("was not written at index 3")));
  EXPECT_THAT(messages_of("benchmark: nans\nsweep: {exact: false, variant: same}"),
              ElementsAre(HasSubstr("if that is meant, give expect() ws::exactly")));
}

TEST_P(Types, SmallSpreadErrorsComeWithAToleranceThatPassesThemAndNoBug) {
  for (const std::string spec_text : {"benchmark: sums\n", "benchmark: reals\nsweep: {dtype: bf16}\n"}) {
    const std::vector<std::string> messages = messages_of(spec_text + "measure: {tolerance: {atol: 0}}");
    std::smatch pasted;
    ASSERT_TRUE(std::regex_search(messages.at(0), pasted, std::regex("less exact result.*`(measure: .*)`")))
        << messages[0];
    const std::vector<std::string> then = messages_of(spec_text + pasted.str(1));
    EXPECT_EQ(then.at(0), "");
    for (size_t i = 1; i < messages.size(); ++i) {
      EXPECT_THAT(messages[i], Not(HasSubstr("less exact")));
      EXPECT_THAT(then.at(i), HasSubstr("is expected"));
    }
  }
}

TEST_P(Types, OneElementThatStandsOutIsNotPutDownToRounding) {
  EXPECT_THAT(messages_of("benchmark: faults\nsweep: {variant: off_by_a_little}"),
              ElementsAre(AllOf(HasSubstr("at index 7"), Not(HasSubstr("less exact")))));
}

TEST_P(Types, TheDefaultToleranceAndThatForSumsAllowTheirRoundingAndNoMore) {
  const std::vector<Outcome> all =
      outcomes_of("benchmark: sums\nsweep: {for_sums: [false, true], k: [3, 64, 4096], low: [-1, 0]}");
  ASSERT_EQ(all.size(), 36U);
  for (size_t i = 0; i < all.size(); ++i) EXPECT_EQ(all[i].status, i % 3 == 0 ? Status::ok : Status::wrong) << i;
}

TEST_P(Types, AToleranceThatLetsAnythingPassIsWarnedOf) {
  const auto warned = Contains(HasSubstr("much of output `y` could be anything"));
  EXPECT_THAT(outcomes_of("benchmark: reals\nsweep: {tolerance: wide, variant: wrong_index}").at(0).warnings, warned);
  EXPECT_THAT(outcomes_of("benchmark: reals", {"--set", "measure.tolerance.relative=100%"}).at(0).warnings, warned);
  EXPECT_THAT(outcomes_of("benchmark: sparse").at(0).warnings, Contains(HasSubstr("could be anything")));
  // These sums are all near 2048, so none passes as 0, but each passes as any other.
  EXPECT_THAT(
      outcomes_of("benchmark: sums\nsweep: {low: 0}", {"--set", "measure.tolerance={relative: 0.1}"}).at(0).warnings,
      Contains(HasSubstr("could be anything")));
}

TEST_P(Types, ASpecsToleranceMayAlsoBeNarrower) {
  const std::string spec_text =
      "benchmark: reals\nsweep: {dtype: f16, variant: rounds_twice}\nexpect: error.worst(rounds_twice) > 0\n";
  EXPECT_EQ(run(spec_text, {}).status, 0);
  EXPECT_THAT(messages_of(spec_text + "measure: {tolerance: {absolute: 0}}"), ElementsAre(HasSubstr("is expected")));
}

TEST_P(Types, APluginSaysHowItsBufferIsCompared) {
  const auto statuses_with = [&](const std::string& rule) {
    outcomes_of("benchmark: loose\nsweep: {rule: " + rule + "}");
    return statuses();
  };
  EXPECT_THAT(statuses_with("none"), ElementsAre("reversed wrong", "one_too_high wrong", "one_far_off wrong"));
  EXPECT_THAT(statuses_with("unordered"), ElementsAre("reversed ok", "one_too_high wrong", "one_far_off wrong"));
  EXPECT_THAT(statuses_with("within_one"), ElementsAre("reversed wrong", "one_too_high ok", "one_far_off wrong"));
  EXPECT_THAT(statuses_with("matched"), ElementsAre("reversed wrong", "one_too_high ok", "one_far_off ok"));
  EXPECT_THAT(statuses_with("only"), ElementsAre("reversed wrong", "one_too_high wrong", "one_far_off ok"));
}

TEST_P(Types, AMistakenToleranceIsNamed) {
  const auto refused = [&](const std::string& tolerance, const std::string& message) {
    expect_refusal({"check", spec("benchmark: sums\nmeasure: {tolerance: " + tolerance + "}")}, message);
  };
  refused("1e-3", "spec.yaml:2:22: `tolerance` must be a mapping");
  refused("{rel: 1e-3}", "unknown key `rel` in `tolerance`");
  refused("{atol: 1e-3, absolute: 1e-4}", "`atol` is another spelling of `absolute`");
  refused("{matched: 0.99%}", "such as 99% or 0.99");
  refused("{matched: 99}", "such as 99% or 0.99");
  refused("{absolute: -1}", "cannot be negative");
  refused("{absolute: }", "needs one number");
}

WARPSWEEP_ON_EVERY_DEVICE(Types);

}  // namespace
}  // namespace warpsweep::test
