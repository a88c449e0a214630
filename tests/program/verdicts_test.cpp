// With default settings, a right kernel passes, a wrong one does not, and the run says what it saw.
#include "support/verdicts.hpp"

namespace warpsweep::test {
namespace {

using Verdicts = VerdictTest;
WARPSWEEP_ON_EVERY_DEVICE(Verdicts);

const std::string row_sums_source = R"(
__global__ void rows(const float* a, float* y, int k, int lanes, int skipped, unsigned kept_bits, int written) {
  float sum = 0;
  for (int j = threadIdx.x + skipped; j < k && threadIdx.x < lanes; j += lanes)
    sum += __uint_as_float(__float_as_uint(a[blockIdx.x * k + j]) & kept_bits);
  for (int gap = 16; gap > 0; gap /= 2) sum += __shfl_down_sync(~0u, sum, gap);
  if (threadIdx.x == 0 && blockIdx.x < written) y[blockIdx.x] = sum;
})";

std::string row_sums_spec(const std::string& answer, const std::string& reference) {
  return R"yaml(
  params: {k: 4096}
  buffers:
    a: {input: f32, size: 64 * k}
    y: {output: f32, size: 64)yaml" +
         answer + R"yaml(}
  variants:
    serial: {call: "rows(a, y, k, 1, 0, 2^32 - 1, 64)", grid: 64, block: 32}
    warp: {call: "rows(a, y, k, 32, 0, 2^32 - 1, 64)", grid: 64, block: 32}
    one_short: {call: "rows(a, y, k, 32, 1, 2^32 - 1, 64)", grid: 64, block: 32}
    ten_bits: {call: "rows(a, y, k, 32, 0, 2^32 - 2^13, 64)", grid: 64, block: 32}
    half: {call: "rows(a, y, k, 32, 0, 2^32 - 1, 32)", grid: 64, block: 32}
)yaml" + reference;
}

TEST_P(Verdicts, LongSumsPassInAnyOrderAgainstAnExpressionOrAReferenceThatRounds) {
  scratch.write("k.cu", row_sums_source);
  const auto right = ElementsAre("serial ok", "warp ok", "one_short wrong", "ten_bits wrong", "half wrong");
  EXPECT_THAT(verdicts(row_sums_spec("", "  reference: serial")), right);
  EXPECT_THAT(printed, HasSubstr("errors are measured from the reference, which rounds too"));
  EXPECT_THAT(
      verdicts(row_sums_spec(
          R"yaml(, expect: "[&] { double s = 0; for (int j = 0; j < k; ++j) s += a[i * k + j]; return s; }()")yaml",
          "")),
      right);
  EXPECT_THAT(printed,
              ::testing::ContainsRegex("accuracy: `serial block=32`.* has a mean relative error of .* where `warp"));
  EXPECT_THAT(message_of("half"),
              StartsWith("32 of 64 elements are wrong; at worst, output `y` was not written at index 32"));
}

TEST_P(Verdicts, QuantisingMayRoundATieEitherWayButMayNotTruncate) {
  scratch.write("k.cu", R"(
__global__ void quantise(const float* x, signed char* q, float bias, int slip) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  q[i] = floorf(x[i] * 100 + bias) + (i == 5 ? slip : 0);
})");
  EXPECT_THAT(verdicts(R"yaml(
  buffers:
    x: {input: f32, size: 64Ki, random: [-1, 1]}
    q: {output: i8, size: 64Ki, expect: "floorf(x[i] * 100 + 0.5f)"}
  variants:
    near_ties: {call: "quantise(x, q, 0.4975, 0)", grid: 256, block: 256}
    truncates: {call: "quantise(x, q, 0, 0)", grid: 256, block: 256}
    slips: {call: "quantise(x, q, 0.5, 2)", grid: 256, block: 256})yaml"),
              ElementsAre("near_ties ok", "truncates wrong", "slips wrong"));
}

TEST_P(Verdicts, AMasksFillerSetsNoTolerance) {
  scratch.write("k.cu", R"(
#include <cuda_bf16.h>
template <class T> __global__ void window(const T* x, T* y, int every, float scale, float filler) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  y[i] = T(i % every == 0 ? float(x[i]) * scale : filler);
})");
  const Words all = verdicts(R"yaml(
  params: {every: 8, filler: -1e9, dtype: f32}
  buffers:
    x: {input: dtype, size: 16384}
    y: {output: dtype, size: 16384, expect: "i % every == 0 ? x[i] / 8 : filler"}
  variants:
    right: {call: "window(x, y, every, 0.125, filler)", threads: 16384}
    zeros: {call: "window(x, y, every, 0, filler)", threads: 16384}
sweep: {dtype: [f32, bf16], every: [8, 4096], filler: [-1e9, -1e4]})yaml");
  EXPECT_THAT(all, AllOf(::testing::SizeIs(16), Each(::testing::AnyOf("right ok", "zeros wrong"))));
  EXPECT_THAT(printed, Not(HasSubstr("tolerance: {")));
}

const std::string step_source = R"(
#include <cuda_bf16.h>
template <class T> __global__ void step(T* w, const T* g, float rate, int done) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < done) w[i] = float(w[i]) - rate * float(g[i]);
}
template <class T> __global__ void step_apart(const T* w, const T* g, T* next, float rate, int done) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  next[i] = float(w[i]) - (i < done ? rate * float(g[i]) : 0);
})";

std::string step_spec(const std::string& more) {
  return R"yaml(
  params: {rate: 0.003, dtype: bf16}
  buffers:
    w: {inout: dtype, size: 4096, random: [0.5, 1], expect: "w[i] - rate * g[i]"}
    g: {input: dtype, size: 4096}
  variants:
    right: {call: "step(w, g, rate, 4096)", threads: 4096}
    nothing: {call: "step(w, g, rate, 0)", threads: 4096}
    uphill: {call: "step(w, g, -rate, 4096)", threads: 4096}
    half: {call: "step(w, g, rate, 2048)", threads: 4096}
)yaml" + more;
}

TEST_P(Verdicts, ASmallStepMustBeTakenWhateverTheTolerance) {
  scratch.write("k.cu", step_source);
  for (const std::string sweep : {"", "sweep: {dtype: f32, rate: 1e-5}"}) {
    EXPECT_THAT(verdicts(step_spec(sweep)), ElementsAre("right ok", "nothing wrong", "uphill wrong", "half wrong"));
    EXPECT_THAT(message_of("nothing"), HasSubstr("lies little nearer the answer than its first contents"));
  }
  EXPECT_THAT(verdicts(step_spec("  tolerance: {atol: 0.02}\nmeasure: {audit: false}")),
              ElementsAre("right ok", "nothing wrong", "uphill wrong", "half ok"));
  verdicts(step_spec("  tolerance: {atol: 0}"));
  EXPECT_THAT(printed, AllOf(HasSubstr("is expected"), Not(HasSubstr("tolerance: {"))));
}

TEST_P(Verdicts, ASmallStepIntoAnotherBufferMustBeTakenToItsEnd) {
  scratch.write("k.cu", step_source);
  EXPECT_THAT(verdicts(R"yaml(
  buffers:
    w: {input: bf16, size: 4096}
    g: {input: bf16, size: 4096}
    next: {output: bf16, size: 4096}
  variants:
    right: {call: "step_apart(w, g, next, 0.001, 4096)", threads: 4096}
    copy: {call: "step_apart(w, g, next, 0.001, 0)", threads: 4096}
    no_tail: {call: "step_apart(w, g, next, 0.001, 3700)", threads: 4096}
  reference: right)yaml"),
              ElementsAre("right ok", "copy wrong", "no_tail wrong"));
  EXPECT_THAT(message_of("copy"), HasSubstr("lies little nearer the answer than input `w`"));
  EXPECT_THAT(message_of("no_tail"), HasSubstr("still has the values of input `w`"));
}

const std::string bins_source = R"(
__constant__ float gain;
__global__ void count(const int* x, int* bins, int on) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (on && x[i] >= 0 && x[i] < 256) atomicAdd(&bins[x[i]], 1);
}
__global__ void clamp(float* x, float most) { x[threadIdx.x] = fminf(x[threadIdx.x], most); }
__device__ __noinline__ float scaled(float x) { return x + gain * x; }
__global__ void scale(const float* x, float* y) { y[threadIdx.x] = scaled(x[threadIdx.x]); }
__global__ void gather(const float* x, const int* from, float* y) { y[threadIdx.x] = x[from[threadIdx.x]]; })";

TEST_P(Verdicts, WhereDefaultContentsMoveNothingOthersAreTriedAndTheInputIsNamed) {
  scratch.write("k.cu", bins_source);
  EXPECT_THAT(verdicts(R"yaml(
  buffers:
    x: {input: i32, size: 1024}
    bins: {output: i32, size: 256, fill: 0}
  variants:
    right: {call: "count(x, bins, 1)", threads: 1024}
    nothing: {call: "count(x, bins, 0)", threads: 1024}
  reference: right)yaml"),
              ElementsAre("right ok", "nothing wrong"));
  EXPECT_THAT(message_of("nothing"), StartsWith("with `x` from 0 to 255, "));
  EXPECT_THAT(outcome_of("right").warnings, Contains(HasSubstr("`x` needs a range")));

  const auto clamping = [](const std::string& keys) {
    return "\n  buffers:\n    x: {inout: f32, size: 64, " + keys + R"yaml(}
  variants:
    right: {call: "clamp(x, 6)", grid: 1, block: 64}
    too_high: {call: "clamp(x, 1000)", grid: 1, block: 64})yaml";
  };
  EXPECT_THAT(verdicts(clamping("expect: 'min(x[i], 6)'")), ElementsAre("right ok", "too_high wrong"));
  EXPECT_THAT(verdicts(clamping("expect: 'min(x[i], 6)', random: [0, 1]")), ElementsAre("right ok", "too_high ok"));
  EXPECT_THAT(verdicts(clamping("expect: 'x[i]'")), ElementsAre("right failed", "too_high failed"));
  EXPECT_THAT(message_of("right"), HasSubstr("no check could fail, since the right answer leaves inout `x` as it was"));
}

TEST_P(Verdicts, AConstantThatAKernelReadsAndNothingFillsIsNamed) {
  scratch.write("k.cu", bins_source);
  const auto scaling = [](const std::string& of_x, const std::string& of_y) {
    return "\n  buffers:\n    x: {input: f32, size: 64" + of_x + "}\n    y: {output: f32, size: 64" + of_y + R"yaml(}
  variants:
    plain: {call: "scale(x, y)", grid: 1, block: 64})yaml" +
           (of_y.empty() ? "\n  reference: plain" : "");
  };
  for (const std::string range : {"", ", random: [1, 2]"}) {
    EXPECT_THAT(verdicts(scaling(range, "")), ElementsAre("plain failed"));
    EXPECT_THAT(message_of("plain"), HasSubstr("nothing fills the __constant__ `gain`"));
  }
  EXPECT_THAT(verdicts(scaling("", ", expect: 'x[i]'")), ElementsAre("plain ok"));
  EXPECT_THAT(verdicts(scaling("", ", expect: '2 * x[i]'")), ElementsAre("plain wrong"));
  EXPECT_THAT(message_of("plain"), HasSubstr("nothing fills the __constant__ `gain`"));
}

TEST_P(Verdicts, AStrayAccessNamesTheIntegersThatHaveNoRange) {
  scratch.write("k.cu", bins_source);
  verdicts(R"yaml(
  buffers:
    x: {input: f32, size: 32}
    from: {input: i32, size: 32}
    y: {output: f32, size: 32}
  variants:
    plain: {call: "gather(x, from, y)", grid: 1, block: 32}
  reference: plain)yaml");
  EXPECT_THAT(message_of("plain"), AllOf(HasSubstr("input `from`"), HasSubstr("`random: [0, n - 1]`")));
}

const std::string taps_source = R"(
static_assert(UNROLL != 5, "no such unrolling");
__global__ void taps(const float* x, float* y) {
  float sum = 0;
  for (int k = 0; k < 8 / UNROLL * UNROLL; ++k) sum += x[threadIdx.x + (UNROLL == 2 ? 7 - k : k)];
  y[threadIdx.x] = sum;
})";

std::string taps_spec(const std::string& more_variants, const std::string& rest) {
  return R"yaml(
  buffers:
    x: {input: f32, size: 72}
    y: {output: f32, size: 64}
  variants:
    taps: {call: "taps(x, y)", grid: 1, block: 64}
)yaml" + more_variants +
         rest;
}

TEST_P(Verdicts, AReferenceThatIsTheOddOneOutCrownsNothing) {
  scratch.write("k.cu", taps_source);
  EXPECT_THAT(verdicts(taps_spec("", "  reference: taps\nsweep: {define: {UNROLL: [3, 1, 2]}}")),
              ElementsAre("taps ok", "taps wrong", "taps wrong"));
  EXPECT_THAT(printed, AllOf(HasSubstr("the reference is the odd one out: 2 other"), Not(HasSubstr("best:"))));
  const Result best = warpsweep({"best", "run"});
  EXPECT_EQ(best.status, 1);
  EXPECT_THAT(best.err, HasSubstr("odd one out"));

  // These two are wrong in different ways.
  EXPECT_THAT(verdicts(taps_spec("", "  reference: taps\nsweep: {define: {UNROLL: [1, 3, 7]}}")),
              ElementsAre("taps ok", "taps wrong", "taps wrong"));
  EXPECT_THAT(printed, Not(HasSubstr("odd one out")));
}

TEST_P(Verdicts, AReferenceTakesNoMacrosThatWhereForbids) {
  scratch.write("k.cu", taps_source);
  const std::string sweep = "sweep: {define: {UNROLL: [5, 1, 2]}}\nwhere: 8 % UNROLL == 0";
  EXPECT_THAT(verdicts(taps_spec("", "  reference: taps\n" + sweep)), ElementsAre("taps ok", "taps ok"));
  EXPECT_THAT(
      verdicts(taps_spec("    plain: {call: 'taps(x, y)', grid: 1, block: 64}\n", "  reference: plain\n" + sweep)),
      ElementsAre("taps ok", "taps ok", "plain ok"));
}

TEST_P(Verdicts, AReferenceThatDiffersFromItselfIsBlamed) {
  EXPECT_EQ(run("benchmark: restless").status, 1);
  for (const Record& record : records()) {
    EXPECT_THAT(record.outcome.message,
                HasSubstr("the reference `drifting` differs from itself between launches: 1 of 200"));
  }
}

TEST_P(Verdicts, ErrorsThatLeanOneWayAreShown) {
  scratch.write("k.cu", R"(
#include <cuda_bf16.h>
__global__ void add(const __nv_bfloat16* a, const __nv_bfloat16* b, __nv_bfloat16* y, bool chops) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const float sum = float(a[i]) + float(b[i]);
  y[i] = chops ? __float2bfloat16_rz(sum) : __float2bfloat16_rn(sum);
})");
  // The emulator has a winner only by a count.
  const std::string ranking = is_timed() ? "" : "\nsearch: {cases: 2, minimize: load_sectors}";
  EXPECT_THAT(verdicts(R"yaml(
  buffers:
    a: {input: bf16, size: 4096}
    b: {input: bf16, size: 4096}
    y: {output: bf16, size: 4096, expect: "a[i] + b[i]"}
  variants:
    nearest: {call: "add(a, b, y, false)", threads: 4096}
    chopped: {call: "add(a, b, y, true)", threads: 4096})yaml" +
                       ranking),
              ::testing::UnorderedElementsAre("nearest ok", "chopped ok"));
  EXPECT_EQ(outcome_of("nearest").accuracy.at(0).lean, Lean::none);
  const auto says_so =
      ::testing::ContainsRegex("`chopped block=256`.* has errors that lean one way in output `y`: toward zero");
  EXPECT_THAT(printed, AllOf(says_so, HasSubstr("mean error")));
  EXPECT_THAT(warpsweep({"best", "run"}).out, says_so);
  EXPECT_THAT(warpsweep({"best", "run", "--format", "json"}).out, says_so);
  EXPECT_THAT(warpsweep({"best", "run", "--format", "header"}).err, says_so);
}

}  // namespace
}  // namespace warpsweep::test
