// The keys that say how a described buffer is compared: `tolerance`, `only`, `unordered` and `check`.
#include "support/verdicts.hpp"

namespace warpsweep::test {
namespace {

class ComparingKeys : public VerdictTest {
 protected:
  void SetUp() override {
    VerdictTest::SetUp();
    scratch.write("k.cu", R"(
// Element `spoiled` gets `extra`, and elements from `width` on in each row of 16 are not written.
template <class T> __global__ void twice(const float* x, T* y, int width, int spoiled, float extra) {
  const int i = threadIdx.x;
  if (i % 16 < width) y[i] = T(64 * x[i / 16 * width + i % 16] + (i == spoiled ? extra : 0));
}
// Keeps the positive numbers, in any order.
__global__ void keep(const float* x, float* kept, int* count, int backwards, float factor) {
  const float value = x[backwards ? blockDim.x - 1 - threadIdx.x : threadIdx.x];
  if (value > 0) kept[atomicAdd(count, 1)] = value * factor / 3 * 3;
}
// Lists each number under its remainder by 8.
__global__ void group(int* filled, int* lists, int backwards, int moved) {
  const int token = backwards ? blockDim.x - 1 - threadIdx.x : threadIdx.x;
  const int list = (token < 2 && moved ? 1 - token : token) % 8;
  lists[list * blockDim.x / 8 + atomicAdd(&filled[list], 1)] = token;
}
__global__ void partial_sums(const float* x, float* partial, int n) {
  float sum = 0;
  for (int i = blockIdx.x; i < n; i += gridDim.x) sum += x[i];
  partial[blockIdx.x] = sum;
})");
  }

  static std::string twice_spec(const std::string& keys, int width = 16) {
    return "\n  params: {width: " + std::to_string(width) + R"yaml(}
  buffers:
    x: {input: f32, size: 16 * width}
    y: {size: 256, )yaml" +
           keys + R"yaml(}
  variants:
    right: {call: "twice(x, y, width, 3, 0)", grid: 1}
    near: {call: "twice(x, y, width, 3, 1)", grid: 1}
    far: {call: "twice(x, y, width, 3, 30)", grid: 1}
)yaml";
  }
};
WARPSWEEP_ON_EVERY_DEVICE(ComparingKeys);

TEST_P(ComparingKeys, AnIntegerBufferTakesItsOwnToleranceAndMatchedLetsAShareOff) {
  const auto with = [&](const std::string& keys) { return verdicts(twice_spec(keys) + "  reference: right"); };
  EXPECT_THAT(with("output: i8, tolerance: {atol: 1}"), ElementsAre("right ok", "near ok", "far wrong"));
  for (const std::string type : {"i8", "f32"}) {
    EXPECT_THAT(with("output: " + type + ", tolerance: {matched: 99%}"), ElementsAre("right ok", "near ok", "far ok"));
    EXPECT_THAT(with("output: " + type + ", tolerance: {matched: 99.9%}"),
                ElementsAre("right ok", "near wrong", "far wrong"));
  }
}

TEST_P(ComparingKeys, OnlyLeavesPaddingOutAndMatchedExcusesNoUnwrittenElement) {
  const std::string only = "output: f32, only: 'i % 16 < width'";
  const auto right = ElementsAre("right ok", "near wrong", "far wrong");
  EXPECT_THAT(verdicts(twice_spec(only + ", expect: '64 * x[i / 16 * width + i % 16]'", 15)), right);
  EXPECT_THAT(message_of("far"), StartsWith("1 of 240 elements is wrong"));
  EXPECT_THAT(verdicts(twice_spec(only, 15) + "  reference: right"), right);
  verdicts(twice_spec("output: f32, tolerance: {matched: 50%}", 15) + "  reference: right");
  EXPECT_THAT(message_of("right"), AllOf(HasSubstr("was not written at index 15"), HasSubstr("out with `only`"),
                                         Not(HasSubstr("as zeros"))));
  verdicts(twice_spec("output: f32, only: 'i < 0'") + "  reference: right");
  EXPECT_THAT(message_of("right"), HasSubstr("`only` leaves no element of output `y` to compare"));
}

TEST_P(ComparingKeys, UnorderedTakesAWholeBufferOrEachStretch) {
  const auto with = [&](const std::string& unordered) {
    return verdicts(R"yaml(
  buffers:
    filled: {output: i32, size: 8, fill: 0}
    lists: {output: i32, size: 256, unordered: )yaml" +
                    unordered + R"yaml(}
  variants:
    forwards: {call: "group(filled, lists, 0, 0)", grid: 1}
    backwards: {call: "group(filled, lists, 1, 0)", grid: 1}
    misfiled: {call: "group(filled, lists, 0, 1)", grid: 1}
  reference: forwards)yaml");
  };
  EXPECT_THAT(with("true"), ElementsAre("forwards ok", "backwards ok", "misfiled ok"));
  EXPECT_THAT(with("lists.size / 8"), ElementsAre("forwards ok", "backwards ok", "misfiled wrong"));
  EXPECT_THAT(outcome_of("forwards").warnings, Not(Contains(HasSubstr("passes"))));
}

TEST_P(ComparingKeys, OnlyCanReadAnotherRightAnswerAndUnorderedRealsMayRound) {
  EXPECT_THAT(verdicts(R"yaml(
  buffers:
    x: {input: f32, size: 256}
    kept: {output: f32, size: 256, only: "i < count[0]", unordered: true}
    count: {output: i32, size: 1, fill: 0}
  variants:
    forwards: {call: "keep(x, kept, count, 0, 1)", grid: 1}
    rounds: {call: "keep(x, kept, count, 1, 1.0000002)", grid: 1}
    too_large: {call: "keep(x, kept, count, 1, 1.01)", grid: 1}
  reference: forwards)yaml"),
              ElementsAre("forwards ok", "rounds ok", "too_large wrong"));
}

TEST_P(ComparingKeys, ACheckJudgesPartialSumsOrEachElementAndMustBeAbleToFail) {
  EXPECT_THAT(verdicts(R"yaml(
  buffers:
    x: {input: f32, size: 256}
    partial:
      output: f32
      size: 8
      check: abs(std::accumulate(partial, partial + grid.x, 0.0) - std::accumulate(x.begin(), x.end(), 0.0)) < 1e-4
  variants:
    four: {call: "partial_sums(x, partial, 256)", grid: 4, block: 1}
    eight: {call: "partial_sums(x, partial, 256)", grid: 8, block: 1}
    one_short: {call: "partial_sums(x, partial, 255)", grid: 8, block: 1})yaml"),
              ElementsAre("four ok", "eight ok", "one_short wrong"));
  EXPECT_EQ(message_of("one_short"), "the `check` of `partial` is false");
  EXPECT_THAT(verdicts(twice_spec("output: f32, check: 'abs(y[i] - 64 * x[i]) < 2'")),
              ElementsAre("right ok", "near ok", "far wrong"));
  EXPECT_THAT(message_of("far"), HasSubstr("for 1 of 256 elements, first at index 3"));
  verdicts(twice_spec("output: f32, check: 'y.size > 0'"));
  EXPECT_THAT(message_of("right"), HasSubstr("the `check` of output `y` passes before any launch"));
}

TEST_P(ComparingKeys, CompareSaysWhenACasePassesOnlyByALooserTolerance) {
  const auto compared = [&](const std::string& before, const std::string& after, const Words& variants) {
    verdicts(twice_spec("output: f32" + before) + "  reference: right", variants, "before");
    verdicts(twice_spec("output: f32" + after) + "  reference: right", variants, "after");
    return warpsweep({"compare", "before", "after"}).out;
  };
  const Words near{"--set", "variant=near"};
  const auto says_so = HasSubstr("passes only by a looser tolerance");
  EXPECT_THAT(compared("", ", tolerance: {atol: 2}", near), says_so);
  EXPECT_THAT(compared(", tolerance: {atol: 0.5}", ", tolerance: {atol: 0.5, matched: 99%}", near), says_so);
  EXPECT_THAT(compared(", tolerance: {atol: 2}", ", tolerance: {atol: 4}", near), Not(says_so));
  EXPECT_THAT(compared("", ", tolerance: {atol: 2}", {"--set", "variant=right"}), Not(says_so));
}

TEST_P(ComparingKeys, AKeyThatCannotApplyIsRefused) {
  const auto refused = [&](const std::string& benchmark, const std::string& message) {
    expect_refusal({"check", spec_for(benchmark)}, message);
  };
  const std::string reference = "  reference: right\n";
  refused(twice_spec("input: f32, unordered: true"), "only an output or an inout is checked");
  refused(twice_spec("output: f32, check: 'y[0] > 0', tolerance: {atol: 1}"), "`tolerance` cannot apply beside it");
  refused(twice_spec("output: f32, check: 'x[0] > 0'"), "does not read `y`");
  refused(twice_spec("output: f32, check: 'y[0] > nothing'"), "`check` does not compile");
  refused(twice_spec("output: f32, only: 'i < nothing'") + reference, "`only` does not compile");
  refused(twice_spec("output: f32, only: 'i = 3'") + reference, "`only` does not compile");
  refused(twice_spec("output: f32, only: 'width / 2'") + reference, "`only` is a condition on the index `i`");
  refused(twice_spec("output: f32, unordered: 100") + reference, "cannot be cut into stretches of 100");
  refused(twice_spec("output: i8") + reference + "  tolerance: {atol: 1}",
          "the `tolerance` of the benchmark is for reals");
  refused(twice_spec("output: i8") + reference + "measure: {tolerance: {atol: 1}}",
          "the `tolerance` of `measure` is for reals");
}

}  // namespace
}  // namespace warpsweep::test
