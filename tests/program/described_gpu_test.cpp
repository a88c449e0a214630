// Described benchmarks, run on a GPU.
#include <boost/algorithm/string/replace.hpp>
#include <csignal>
#include <nlohmann/json.hpp>

#include "model/text.hpp"
#include "support/program.hpp"
#include "support/sources.hpp"

namespace warpsweep::test {
namespace {

class DescribedGpu : public DeviceTest {
 protected:
  void SetUp() override {
    DeviceTest::SetUp();
    WARPSWEEP_NEED_NVCC();
    scratch.write("vector.cu", vector_source);
    scratch.write("matmul.cu", matmul_source);
    scratch.write("helpers/check.h", matmul_header);
  }

  // "status: message" for each case.
  Words verdicts(const std::string& spec_text) {
    std::filesystem::remove_all(scratch.path() / "run");
    const Result result = run(spec_text + "\nmeasure: {precision: 50%}");
    EXPECT_NE(result.status, 2) << result.err;
    Words all;
    for (const Record& record : records()) {
      const Outcome& outcome = record.outcome;
      EXPECT_EQ(outcome.verified && outcome.metric("time"), outcome.status == Status::ok);
      all.push_back(std::string(to_text(outcome.status)) + (outcome.message.empty() ? "" : ": " + outcome.message));
    }
    return all;
  }

  void copy_arrays() {
    std::filesystem::copy(installed("share/warpsweep/tests/data/arrays"), scratch.path() / "arrays");
  }
};
WARPSWEEP_ON_A_GPU(DescribedGpu);

const std::string rms_norm_spec = R"yaml(
benchmark:
  source: vector.cu
  params: {cols: 96}
  buffers:
    x: {input: arrays/rms_norm.safetensors#x}
    weight: {input: bf16, file: arrays/rms_norm.safetensors#norm.weight}
    y: {output: bf16, expect: arrays/rms_norm.safetensors#y}
  variants:
    rows: {call: "rms_norm<block.x>(x, weight, y, cols, EPSILON)", grid: x.size / cols}
sweep: {block: [32, 64, 128]}
)yaml";

TEST_P(DescribedGpu, ATemplatedKernelInAWholeProgramIsSweptOverKnobsMacrosAndTypes) {
  const Words all = verdicts(matmul_spec + "sweep: {dtype: [f32, f64], TILE: [8, 32], define: {T: [1, 4]}}");
  EXPECT_EQ(all, Words(10, "ok"));
  const Record last = records().back();
  EXPECT_EQ(last.outcome.kernel, "kernels::tiled<32, double>");
  EXPECT_EQ(last.outcome.block, (Dim3{32, 8}));
  EXPECT_EQ(last.outcome.grid, (Dim3{8, 8}));
  EXPECT_THAT(warpsweep({"report", "run"}).out, HasSubstr("FLOP/s"));
}

TEST_P(DescribedGpu, AConfigurationThatCannotBeBuiltIsOneRecord) {
  EXPECT_THAT(
      verdicts(boost::replace_all_copy(matmul_spec, "n / TILE", "n / abs(TILE)") +
               "sweep: {variant: tiled, TILE: [-16, 256, 16], block: 16, define: {T: 16}}"),
      ElementsAre(StartsWith("failed: matmul.cu("), AllOf(StartsWith("skipped"), HasSubstr("too much shared")), "ok"));
}

TEST_P(DescribedGpu, ABf16KernelIsHeldToPyTorchsAnswer) {
  copy_arrays();
  EXPECT_THAT(verdicts(rms_norm_spec + "let: {EPSILON: 1e-6}"), ElementsAre("ok", "ok", "ok"));
  EXPECT_THAT(verdicts(rms_norm_spec + "let: {EPSILON: 0.2}"),
              Each(HasSubstr("elements are wrong; at worst, output `y` has")));
}

TEST_P(DescribedGpu, AConfigurationThatWritesOutOfBoundsIsWrongAndTheSweepGoesOn) {
  EXPECT_THAT(verdicts(twice_spec + "    steps: {call: 'twice_in_steps(x, y, n)', threads: n / STEP}\n"
                                    "    far: {call: 'far_away(x, y, n)', grid: 1, define: []}\n"
                                    "    plain: {call: 'twice(x, y, n)', threads: n, define: []}\n"
                                    "sweep: {define: {STEP: [1, 4, 2]}}"),
              ElementsAre("ok", StartsWith("wrong: a write past the end of output `y`, at index 1002"), "ok",
                          HasSubstr("illegal memory access"), "ok"));
}

TEST_P(DescribedGpu, ArgumentsOfEveryKindReachTheKernel) {
  EXPECT_EQ(verdicts(R"yaml(
benchmark:
  source: vector.cu
  params: {n: 1000}
  buffers:
    x: {input: f32, size: n + 4}
    factors: {input: f32, size: 2, fill: -2, symbol: factors}
    y: {output: f32, size: n, expect: "2 * x[i + 4]"}
  variants:
    offset: {call: "twice(x + 4, y, (int)n)", threads: n}
    vectors: {call: "twice_by_fours(reinterpret_cast<const float4*>(&x[4]), y, n / 4)", grid: 2 * sms}
    any_grid: "twice_by_fours((float4*)(x + 4), y, y.size / 4)"
    kinds: {call: "scaled(x + 4, y, n, -1, true, nullptr)", threads: n}
    defaults: {call: "by_rows(x + 4, y)", threads: n, block: 8}
    overload: {call: "overloaded(x + 4, y, n)", grid: 1}
    together: {call: "twice_through_shared(x + 4, y, n)", threads: n, shared: 64Ki + 4 * block.x, cooperative: true}
)yaml"),
            Words(7, "ok"));
}

TEST_P(DescribedGpu, ALaunchBeyondALimitIsSkipped) {
  EXPECT_THAT(verdicts(twice_spec + "    a: {call: 'twice_through_shared(x, y, n)', threads: n, shared: 1Mi}\n"
                                    "    b: {call: 'twice_through_shared(x, y, n)', grid: 2^20, cooperative: true}\n"
                                    "    c: {call: 'twice(x, y, n)', threads: n, block: 2048}"),
              ElementsAre(AllOf(StartsWith("skipped"), HasSubstr("shared memory")),
                          StartsWith("skipped: a cooperative grid"), StartsWith("skipped: a block of 2048")));
}

TEST_P(DescribedGpu, AGridThatIsAFractionFailsOnlyItsCase) {
  EXPECT_THAT(
      verdicts(twice_spec + "    plain: {call: 'twice(x, y, n)', grid: n / block.x}\nsweep: {block: [128, 167]}"),
      ElementsAre(AllOf(StartsWith("failed: spec.yaml:9:"), HasSubstr("round it with ceil()")), "ok"));
}

TEST_P(DescribedGpu, AKernelThatRidesOnAVariableIsWrong) {
  EXPECT_THAT(verdicts(twice_spec + "    once: {call: 'twice_at_first(x, y, n)', grid: 1}"),
              ElementsAre(StartsWith("wrong: right at first")));
}

TEST_P(DescribedGpu, WhatMustStartAsZerosIsToldItsFill) {
  const auto histogram = [](const std::string& fill) {
    return R"yaml(
benchmark:
  source: vector.cu
  params: {n: 5000}
  buffers:
    values: {input: u8, size: n, random: [0, 9]}
    item: {scratch: u32, size: 1, fill: 0}
    counts:
      output: u32
      size: 10
      expect: "[&] { long c = 0; for (long k = 0; k < n; ++k) c += values[k] == i; return c; }()"
      )yaml" +
           fill + "\n  variants: {atomics: {call: 'count_values(values, counts, item, n)', threads: n}}";
  };
  EXPECT_THAT(verdicts(histogram("")), ElementsAre(HasSubstr("so give them `fill: 0`")));
  EXPECT_THAT(verdicts(histogram("fill: 0")), ElementsAre("ok"));
}

TEST_P(DescribedGpu, AReferenceThatLeavesAnOutputUnwrittenFailsTheProblem) {
  EXPECT_THAT(
      verdicts(R"yaml(
benchmark:
  source: vector.cu
  buffers: {x: {input: f32, size: 100}, y: {output: f32, size: 100}}
  variants: {short: "twice(x, y, 99)", whole: "twice(x, y, 100)"}
  reference: short
sweep: {variant: whole}
)yaml"),
      ElementsAre(AllOf(StartsWith("failed: in setup: the reference `short`"), HasSubstr("not written at index 99"))));
}

TEST_P(DescribedGpu, AnExpectationThatReadsOutsideItsBufferIsNamed) {
  std::string text = twice_spec + "    plain: 'twice(x, y, n)'";
  text.replace(text.find("x[i]"), 4, "max(x[i + 1], 0)");
  EXPECT_THAT(verdicts(text), ElementsAre(HasSubstr("spec.yaml:7:40: this reads `x` at index 1002")));
}

TEST_P(DescribedGpu, PtxAndCubinsRunAsTheyCome) {
  for (const std::string kind : {"ptx", "cubin"}) {
    const ProgramResult built = run_program(
        {"nvcc", "-" + kind, "-arch=native", scratch.path() / "vector.cu", "-o", scratch.path() / ("vector." + kind)});
    ASSERT_TRUE(built.succeeded) << built.err;
    std::string text = twice_spec + "    c: 'twice(x, y, n)'\n    cpp: {call: 'overloaded(x, y, n)', grid: 1}";
    text.replace(text.find("vector.cu"), 9, "vector." + kind);
    EXPECT_THAT(verdicts(text), ElementsAre("ok", "ok"));
  }
}

TEST_P(DescribedGpu, TheBestHeaderCompilesIntoAProgramThatLaunchesTheWinner) {
  EXPECT_THAT(verdicts(twice_spec + "    steps: {call: 'twice_in_steps(x, y, n)', threads: n / STEP}\n"
                                    "sweep: {n: 3 * 2^20, block: [64, 256], define: {STEP: [2, 3]}}"),
              Each("ok"));
  scratch.write("best.h", warpsweep({"best", "run", "--format", "header"}).out);
  scratch.write("main.cu", R"(
#include <cstdio>
#include "best.h"
#include "vector.cu"
int main() {
  constexpr int n = 3 << 20;
  constexpr auto best = *warpsweep_best::vector::find(n);
  float *x, *y;
  cudaMallocManaged(&x, 4 * n), cudaMallocManaged(&y, 4 * n);
  for (int i = 0; i < n; ++i) x[i] = i;
  VECTOR_KERNEL<<<best.grid, best.block, best.shared_bytes>>>(x, y, n);
  if (cudaDeviceSynchronize() != cudaSuccess) return 1;
  for (int i = 0; i < n; ++i) if (y[i] != 2 * i) return 2;
  printf("%d %u", STEP, best.block.x);
})");
  const std::string program = scratch.path() / "main";
  const ProgramResult built = run_program({"nvcc", "-arch=native", program + ".cu", "-o", program});
  ASSERT_TRUE(built.succeeded) << built.err;
  const auto winner = nlohmann::json::parse(warpsweep({"best", "run", "--format", "json"}).out).at(0);
  EXPECT_EQ(run_program({program}).out, winner["define"]["STEP"].get<std::string>() + " " + winner["block"][0].dump());
}

TEST_P(DescribedGpu, AKilledRunResumesAfterItIsMovedAndItsOriginalsAreGone) {
  copy_arrays();
  variables["WARPSWEEP_BUILD_JOBS"] = "1";
  std::string text = rms_norm_spec + "let: {EPSILON: 1e-6}";
  text.replace(text.find("[32, 64, 128]"), 13, "[8, 16, 32, 64, 128, 256]");
  const pid_t process = start({"run", spec(text), "--out", "first"});
  ASSERT_TRUE(soon([&] { return record_lines("first").size() >= 2; }));
  kill(process, SIGKILL);
  finish(process);
  ASSERT_LT(record_lines("first").size(), 6);

  std::filesystem::rename(scratch.path() / "first", scratch.path() / "run");
  for (const char* original : {"vector.cu", "spec.yaml", "arrays", ".cache"})
    std::filesystem::remove_all(scratch.path() / original);
  EXPECT_EQ(warpsweep({"run", "run"}).status, 0);
  EXPECT_EQ(statuses(), Words(6, "rows ok"));
  EXPECT_EQ(record_lines().size(), 6);
  EXPECT_EQ(warpsweep({"replay", "run", to_hex(records().back().which.id)}).status, 0);
}

TEST_P(DescribedGpu, ANodeWithNoCompilerSaysSoAndRecordsNothing) {
  ASSERT_EQ(warpsweep({"check", spec(twice_spec + "    plain: 'twice(x, y, n)'"), "--out", "run"}).status, 0);
  variables["PATH"] = "/nowhere";
  expect_refusal({"run", "run"}, "there is no nvcc on the PATH of");
  EXPECT_THAT(record_lines(), IsEmpty());
}

}  // namespace
}  // namespace warpsweep::test
