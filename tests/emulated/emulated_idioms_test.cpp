// What the emulator runs and finds in kernels that use today's idioms: CUB, asynchronous copies, tensor cores, PTX.
#include "model/text.hpp"
#include "support/findings.hpp"

namespace warpsweep::test {
namespace {

using ::testing::ContainsRegex;
using ::testing::SizeIs;

const std::string modern_sweep =
    "sweep: [{benchmark: modern.product}, {benchmark: modern.segments}, {benchmark: modern.scan}]";

// Global counts must be equal, and shared ones within a tenth.
void expect_count(const Record& emulated, const std::string& name, double on_gpu) {
  const std::string& variant = emulated.which.variant;
  // How often a waiting thread looks, and where a recursive call's frames go, is up to the GPU.
  if (contains(Words{"relay", "grid_barrier", "calls"}, variant)) return;
  // ptxas unrolls the first one's loop, and then merges loads across its trips. Beside the second's copies it puts
  // loads that never run, which the GPU counts.
  if ((variant == "producer" && name.starts_with("shared_load")) ||
      (variant == "cp_async" && name == "shared_load_requests"))
    return;
  EXPECT_NEAR(emulated.outcome.metric(name).value_or(0), on_gpu, name.starts_with("shared") ? on_gpu / 10 : 0)
      << variant << " " << name;
}

class EmulatedIdioms : public FindingTest {
 protected:
  void expect_hazard(const std::string& variant, const std::string& cause, Status status = Status::wrong) {
    expect_finding("hazards", variant, cause, status);
  }

  Result run_file(const std::string& name, const std::string& source, const std::string& spec_text) {
    scratch.write(name, source);
    scratch.write("own.yaml", spec_text);
    return warpsweep({"run", "own.yaml", "--device", GetParam(), "--out", "run"});
  }
};

TEST_P(EmulatedIdioms, ItVerifiesKernelsInTodaysIdiomsAndFindsNothingInThem) {
  const Result result = run(modern_sweep);
  EXPECT_THAT(records(), SizeIs(23));
  for (const Record& record : records()) {
    EXPECT_TRUE(record.outcome.verified) << record.which.variant << ": " << record.outcome.message;
    EXPECT_EQ(record.outcome.engine, "ptx");
  }
  EXPECT_THAT(result.out + result.err, HasSubstr("thread +5 of 1099511627776:  2.50%\n"));
}

// The file is what `--counters` read on an H100 80GB HBM3, with CUDA 13.0.
TEST_P(EmulatedIdioms, ItsCountsInTodaysIdiomsAreThoseThatAnH100Measured) {
  run(modern_sweep);
  const Words rows = lines_of(read_file(installed("share/warpsweep/tests/data/h100_modern_counters.csv")));
  const Words names = split(rows.front(), ",");
  const std::vector<Record> emulated = records();
  ASSERT_EQ(emulated.size(), rows.size() - 1);
  for (size_t i = 0; i < emulated.size(); ++i) {
    const Words cells = split(rows[i + 1], ",");
    ASSERT_EQ(emulated[i].which.variant, cells.front());
    for (size_t column = 1; column < names.size(); ++column)
      expect_count(emulated[i], names[column], std::stod(cells.at(column)));
  }
}

TEST_P(EmulatedIdioms, ItFindsRacesInGlobalMemory) {
  expect_hazard("plain_histogram", "a race in global memory, on element");
  expect_hazard("shift_in_place", "a write by thread 0 of block 1 here and a read by thread 63 of block 0");
  expect_hazard("zeroed_too_late", "nothing orders an atomic");
  expect_hazard("published_without_fence", "a race in global memory, on element 1 of inout `data`");
  expect_hazard("unordered_streams", "a kernel on another stream");
}

TEST_P(EmulatedIdioms, ItFindsACopyThatIsReadTooEarly) {
  expect_hazard("copy_not_waited_for", "an asynchronous copy that nothing has waited for");
  expect_hazard("copy_of_another_thread", "a race in shared memory");
}

TEST_P(EmulatedIdioms, ItFindsAShuffleFromAnAbsentLaneAnOverrunOfALocalArrayAndTheHostTouchingDeviceMemory) {
  expect_hazard("absent_lane", "a shuffle reads a lane that is absent");
  expect_hazard("local_overrun", "a write outside the local arrays of thread 8");
  expect_hazard("reads_on_host", "the host touches inout `data`");
}

TEST_P(EmulatedIdioms, WhatOnlyLooksLikeABugIsNone) {
  run("benchmark: hazards\nsweep: {variant: [same_flag, absent_lane_unused, clock_not_reached, largest_by_swaps, "
      "tile_of_two_warps, long_division]}");
  EXPECT_THAT(statuses(), AllOf(SizeIs(6), Each(::testing::EndsWith(" ok"))));
}

TEST_P(EmulatedIdioms, AnAssertionOrATrapFailsTheCase) {
  expect_hazard("assertion", "the assertion `data[threadIdx.x] < 3` failed, in thread 3 of block 0", Status::failed);
  expect_hazard("not_cooperative", "unless the launch is cooperative", Status::failed);
}

TEST_P(EmulatedIdioms, WhatItLacksIsSkippedByNameAndLine) {
  expect_hazard("allocates", "malloc", Status::skipped);
  expect_hazard("reads_surface", "cannot run the instruction `suld.b.1d", Status::skipped);
  remove_all(scratch.path() / "run");
  run("benchmark: hazards\nsweep: {variant: makes_a_graph}");
  EXPECT_EQ(records().at(0).outcome.message, "the emulator cannot run a call to `cudaGraphCreate`");
}

TEST_P(EmulatedIdioms, ExplainSaysWhichCountsAreEstimates) {
  run("benchmark: modern.product\nsweep: {variant: tiled}");
  // Each of 128 warps reads two rows of 32 in fours, and two columns one by one.
  EXPECT_EQ(records().at(0).outcome.metric("shared_load_requests"), 128 * 2 * (8 + 32));
  EXPECT_THAT(lines_of(warpsweep({"explain", "run"}).out),
              AllOf(Contains(AllOf(HasSubstr("shared load"), HasSubstr("~"))), Contains(HasSubstr("~ is an estimate")),
                    Not(Contains(AllOf(HasSubstr("global load"), HasSubstr("~"))))));
}

// With two roundings the result would be 0.
TEST_P(EmulatedIdioms, ADescribedKernelIsVerifiedWithItsMultiplyAddFusedAndExplainedByItsOwnLines) {
  const Result result = run_file("square.cu", R"(__global__ void square(const float* x, float* y) {
  const float a = x[threadIdx.x];
  asm("{ .reg .f32 t; mul.f32 t, %1, %1; sub.f32 %0, t, 0f3F800800; }" : "=f"(y[threadIdx.x]) : "f"(a + 0x1p-13f));
})",
                                 R"yaml(benchmark:
  source: square.cu
  buffers:
    x: {input: f32, size: 32, fill: 1}
    y: {output: f32, size: 32, expect: "0x1p-26", tolerance: {absolute: 0, relative: 0}}
  variants: {square: {call: "square(x, y)", grid: 1, block: 32}})yaml");
  EXPECT_TRUE(records().at(0).outcome.verified) << result.out << result.err;
  EXPECT_THAT(warpsweep({"explain", "run"}).out, ContainsRegex("square.cu:2 +global load .* const float a = x"));
}

const std::string handwritten_spec = R"yaml(benchmark:
  source: fill.ptx
  buffers: {y: {output: u32, size: 1, expect: "7"}}
  variants: {fill: {call: "fill(y)", grid: 1, block: 1}})yaml";

std::string handwritten(const std::string& statement) {
  return ".version 8.0\n.target sm_90\n.address_size 64\n.visible .entry fill(.param .u64 y) {\n.reg .b64 to;\n"
         "ld.param.u64 to, [y];\n" +
         statement + "\nret;\n}\n";
}

TEST_P(EmulatedIdioms, AFindingInHandwrittenPtxNamesItsLine) {
  run_file("fill.ptx", handwritten("st.u32 [to+4], 7;"), handwritten_spec);
  EXPECT_THAT(records().at(0).outcome.message, StartsWith("fill.ptx:7: a write past the end of output `y`"));
}

TEST_P(EmulatedIdioms, MalformedPtxIsRefusedByItsLine) {
  const Result result = run_file("fill.ptx", handwritten("st.u32 [to, 7;"), handwritten_spec);
  EXPECT_EQ(result.status, 2);
  EXPECT_THAT(result.err, ContainsRegex("fill.ptx.*7"));
}

WARPSWEEP_ON_THE_EMULATOR(EmulatedIdioms);

using EmulatedIdiomsBesideGpu = EmulatedIdioms;

TEST_P(EmulatedIdiomsBesideGpu, ItsGlobalCountsAreTheGpusAndItsSharedOnesWithinATenth) {
  run(modern_sweep + "\nmeasure: {counters: true, precision: 50%}");
  warpsweep({"run", spec(modern_sweep), "--device", "emulator", "--out", "emulated"});
  const std::vector<Record> measured = records();
  const std::vector<Record> emulated = records("emulated");
  ASSERT_EQ(measured.size(), emulated.size());
  for (size_t i = 0; i < measured.size(); ++i) {
    EXPECT_TRUE(measured[i].outcome.verified) << measured[i].which.variant << ": " << measured[i].outcome.message;
    if (measured[i].which.variant == "cub") continue;  // Its blocks look back as often as the GPU makes them.
    for (const std::string name :
         {"load_requests", "load_sectors", "store_requests", "store_sectors", "shared_load_requests",
          "shared_load_wavefronts", "shared_store_requests", "shared_store_wavefronts"})
      expect_count(emulated[i], name, measured[i].outcome.metric(name).value_or(-1));
  }
}

WARPSWEEP_ON_A_GPU(EmulatedIdiomsBesideGpu);

}  // namespace
}  // namespace warpsweep::test
