// Audits as a user meets them: in a run, a resumed run, its shards, a search, and `replay`.
#include "model/text.hpp"
#include "support/verdicts.hpp"

namespace warpsweep::test {
namespace {

// With `limit` above 6, the clamp is wrong only for inputs far from 0.
const std::string clamp_source = R"(
__global__ void clamp(const float* x, float* y, float limit, int waste) {
  __shared__ volatile float held[32 * 32];
  held[threadIdx.x * waste % 1024] = 0;
  y[threadIdx.x] = fminf(x[threadIdx.x], limit);
})";

std::string clamp_spec(const std::string& contents, const std::string& more = "") {
  return R"yaml(
  knobs: {limit: 6}
  buffers:
    x: {input: f32, size: 32)yaml" +
         contents + R"yaml(}
    y: {output: f32, size: 32, expect: "min(x[i], 6)"}
  variants:
    right: {call: "clamp(x, y, 6, 1)", grid: 1, block: 32}
    loose: {call: "clamp(x, y, limit + 10, 1)", grid: 1, block: 32}
)yaml" + more;
}

class Auditing : public VerdictTest {
 protected:
  void SetUp() override {
    VerdictTest::SetUp();
    scratch.write("k.cu", clamp_source);
  }
  size_t count_audited() {
    return static_cast<size_t>(
        std::ranges::count_if(records(), [](const Record& one) { return one.outcome.audit.has_value(); }));
  }
};
WARPSWEEP_ON_EVERY_DEVICE(Auditing);

TEST_P(Auditing, AKernelThatIsRightOnlyOnTameInputsIsConvictedAndReplayRepeatsThat) {
  EXPECT_THAT(verdicts(clamp_spec("")), ElementsAre("right ok", "loose wrong"));
  EXPECT_THAT(message_of("loose"), AllOf(StartsWith("the audit's `inputs` pass: with `x` from -100 to 100"),
                                         HasSubstr("where 6 is expected"), HasSubstr("give the buffer its range")));
  EXPECT_THAT(warpsweep({"report", "run", "--format", "csv"}).out,
              AllOf(HasSubstr("inputs: passed"), HasSubstr("inputs: convicted")));
  const Result replayed = warpsweep({"replay", "run", to_hex(records().back().which.id), "--device", GetParam()});
  EXPECT_EQ(replayed.status, 1);
  EXPECT_THAT(replayed.out, HasSubstr("with `x` from -100 to 100"));
  EXPECT_THAT(warpsweep({"run", "run", "--retry", "wrong"}).err, HasSubstr("no case is left to run"));
}

TEST_P(Auditing, AReferenceThatGivesNothingButItsStartingValueConvictsNoRival) {
  scratch.write("k.cu", R"(__global__ void row_max(const float* x, float* y, float most) {
  for (int k = 0; k < 32; ++k) most = fmaxf(most, x[32 * threadIdx.x + k]);
  y[threadIdx.x] = most;
})");
  EXPECT_THAT(verdicts(R"yaml(
  buffers: {x: {input: f32, size: 1024}, y: {output: f32, size: 32}}
  variants:
    from_zero: {call: "row_max(x, y, 0)", grid: 1, block: 32}
    right: {call: "row_max(x, y, -1e30)", grid: 1, block: 32}
  reference: from_zero)yaml"),
              Contains("right ok"));
  EXPECT_THAT(printed, HasSubstr("the reference gives one value throughout output `y`, and may be the one at fault"));
}

// Some rows have near ties, which must not excuse the others.
TEST_P(Auditing, AWrongArgmaxIsConvictedByItsAnswerOrByACheckThatARivalMeets) {
  scratch.write("k.cu", R"(__global__ void argmax(const float* x, int* y, float most) {
  const int row = blockIdx.x * 32 + threadIdx.x;
  y[row] = 0;
  for (int k = 0; k < 32; ++k) if (x[32 * row + k] > most) most = x[32 * row + k], y[row] = k;
})");
  const auto spec_with = [](const std::string& judge, const std::string& reference) {
    return "\n  buffers: {x: {input: f32, size: 32768}, y: {output: i32, size: 1024" + judge + R"yaml(}}
  variants:
    right: {call: "argmax(x, y, -1e30)", grid: 32, block: 32}
    starts_too_high: {call: "argmax(x, y, -205)", grid: 32, block: 32}
)yaml" + reference;
  };
  const auto convicted = ElementsAre("right ok", "starts_too_high wrong");
  EXPECT_THAT(verdicts(spec_with("", "  reference: right")), convicted);
  EXPECT_THAT(
      verdicts(spec_with(
          R"yaml(, check: "[&] { for (int j = 0; j < 32768; ++j) if (x[j] > x[j / 32 * 32 + y[j / 32]]) return false; return true; }()")yaml",
          "")),
      convicted);
}

TEST_P(Auditing, AnAnswerThatIsStatedForTheDefaultRangeIsNotHeldToOthers) {
  EXPECT_THAT(verdicts(R"yaml(
  buffers: {x: {input: f32, size: 32}, y: {output: f32, size: 32, expect: "-2"}}
  variants: {right: {call: "clamp(x, y, -2, 1)", grid: 1, block: 32}})yaml"),
              ElementsAre("right ok"));
}

TEST_P(Auditing, AStatedRangeIsKeptToAndASpecCanLeaveOutAPassOrAll) {
  const auto both_ok = ElementsAre("right ok", "loose ok");
  EXPECT_THAT(verdicts(clamp_spec(", random: [-1, 1]")), both_ok);
  EXPECT_EQ(count_audited(), 2U);
  EXPECT_THAT(verdicts(clamp_spec("", "measure: {passes: [bounds, schedules]}")), both_ok);
  EXPECT_THAT(verdicts(clamp_spec("", "measure: {audit: false}")), both_ok);
  EXPECT_EQ(count_audited(), 0U);
  EXPECT_EQ(printed.find("; not audited") != std::string::npos, is_timed());
}

TEST_P(Auditing, ItGoesDownTheRankingAndStopsAfterEightConvictions) {
  const std::string sweep = "sweep: {variant: loose, limit: {from: 1, to: 10}}";
  const Words found = verdicts(clamp_spec("", sweep));
  EXPECT_EQ(std::ranges::count(found, "loose wrong"), 8);
  EXPECT_THAT(printed, AllOf(HasSubstr("its other 2 unaudited cases cannot win"), Not(HasSubstr("best:"))));
  EXPECT_THAT(verdicts(clamp_spec("", sweep), {"--set", "measure.audit=all"}), Each("loose wrong"));
}

TEST_P(Auditing, AResumedRunHoldsTheAuditsThatItLacksAndNoOthers) {
  verdicts(clamp_spec(", random: [-1, 1]"));
  EXPECT_THAT(warpsweep({"run", "run"}).err, Not(HasSubstr("auditing")));
  const Words lines = record_lines();
  remove_all(scratch.path() / "run/audits");
  EXPECT_EQ(count_audited(), 0U);
  EXPECT_THAT(warpsweep({"run", "run"}).err, HasSubstr("auditing 2 cases"));
  EXPECT_EQ(count_audited(), 2U);
  EXPECT_EQ(record_lines(), lines);
}

TEST_P(Auditing, EachShardAuditsItsOwnBest) {
  ASSERT_EQ(warpsweep({"check", spec_for(clamp_spec("")), "--out", "run", "--device", GetParam()}).status, 0);
  EXPECT_EQ(warpsweep({"run", "run", "--shard", "0/2"}).status, 0);
  EXPECT_EQ(warpsweep({"run", "run", "--shard", "1/2"}).status, 1);
  EXPECT_EQ(count_audited(), 2U);
}

// Multiples of 16 for `waste` have the most bank conflicts, and are the faulty ones.
TEST_P(Auditing, ASearchAuditsItsLeadersBeforeItsBudgetIsSpent) {
  if (is_timed()) GTEST_SKIP() << "this search is by the emulator's counts";
  const std::string file = spec_for(R"yaml(
  knobs: {waste: 1}
  buffers:
    x: {input: f32, size: 32}
    y: {output: f32, size: 32, expect: "min(x[i], 6)"}
  variants:
    clamp: {call: "clamp(x, y, 6 + 10 * (waste % 16 == 0), waste)", grid: 1, block: 32}
sweep: {waste: {from: 1, to: 32}}
search: {cases: 32, maximize: bank_conflicts})yaml");
  const Result result = warpsweep({"run", file, "--out", "run", "--device", GetParam()});
  EXPECT_THAT(result.out, AllOf(HasSubstr("2 wrong"), HasSubstr("; audited")));
  EXPECT_LT(result.err.find("auditing"), result.err.find("[20/32]"));
  EXPECT_THAT(result.err, HasSubstr("[20/32]"));
  EXPECT_THAT(warpsweep({"best", "run", "--format", "set"}).out, ::testing::ContainsRegex("waste=(8|24) "));
}

TEST_P(Auditing, StrictFailsOnANote) {
  scratch.write("k.cu", R"(__global__ void clamp(const float* x, float* y, float, int) {
  __shared__ float limit;
  limit = 6;
  __syncthreads();
  y[threadIdx.x] = fminf(x[threadIdx.x], *(volatile float*)&limit);
})");
  EXPECT_THAT(verdicts(clamp_spec("")), ElementsAre("right ok", "loose ok"));
  EXPECT_EQ(warpsweep({"report", "run"}).status, 0);
  const Result strict = warpsweep({"report", "run", "--strict"});
  EXPECT_EQ(strict.status, 1);
  EXPECT_THAT(strict.err, HasSubstr("there is a note: k.cu:3"));
}

}  // namespace
}  // namespace warpsweep::test
