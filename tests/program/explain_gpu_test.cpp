// `explain` and `run --explain`, with a GPU's profiler.
#include "model/text.hpp"
#include "support/program.hpp"
#include "system/host.hpp"

namespace warpsweep::test {
namespace {

class ExplainingGpu : public DeviceTest {
 protected:
  std::string explained(const Words& cases) {
    Words arguments{"explain", "run"};
    arguments.insert(arguments.end(), cases.begin(), cases.end());
    const Result result = warpsweep(arguments);
    EXPECT_EQ(result.status, 0) << result.err;
    return result.out;
  }

  // Some line of the table must hold `source`, and have the cause.
  void expect_cause(const std::string& variant, const std::string& source, const std::string& cause) {
    const std::string text = explained({variant});
    const Words lines = lines_of(text);
    const auto row =
        std::ranges::find_if(lines, [&](const std::string& line) { return line.find(source) != line.npos; });
    ASSERT_NE(row, lines.end()) << text;
    EXPECT_THAT(lines, Contains(AllOf(StartsWith("  " + split(*row, " ").at(0) + " "), HasSubstr(cause)))) << text;
  }
};
WARPSWEEP_ON_A_GPU(ExplainingGpu);

TEST_P(ExplainingGpu, EachRungOfTheTransposeHasItsLineAndCause) {
  run("benchmark: transpose\nsweep: {variant: [read_coalesced, write_coalesced, ldg, tiled, padded], rows: 4096, "
      "cols: 4096, block: 32x8}");
  expect_cause("read_coalesced", "out[col * rows + row] = in[", "writes 32 sectors where 4 would do");
  expect_cause("write_coalesced", "out[col * rows + row] = in[", "reads 32 sectors where 4 would do");
  expect_cause("ldg", "__ldg(&in[", "reads 32 sectors where 4 would do");
  expect_cause("tiled", "= tile[Layout::at(lane, col)]", "reads shared memory with a 32-way bank conflict");
  EXPECT_THAT(explained({"padded"}), AllOf(Not(HasSubstr("-way bank conflict")), Not(HasSubstr("would do"))));
}

TEST_P(ExplainingGpu, EachRungOfTheSumHasItsLineAndCause) {
  run("benchmark: reduction.sum\nsweep: {variant: [divergent, interleaved, sequential, shuffle], n: 2^26, block: 256}");
  expect_cause("divergent", "thread % (2 * step) == 0", "The warps diverge");
  expect_cause("interleaved", "sums[at] += sums[at + step]", "-way bank conflict");
  EXPECT_THAT(explained({"sequential"}), AllOf(Not(HasSubstr("-way bank conflict")), Not(HasSubstr("diverge:"))));
  expect_cause("shuffle", "thread_sum(in, n)", "data from global memory");
}

TEST_P(ExplainingGpu, APairsAccountNamesThePlantedCauseFirst) {
  WARPSWEEP_NEED_NVCC();
  for (const auto& [name, cause] : {std::pair{"conflict", "4-way bank conflict"},
                                    {"prefetch", "data from global memory"},
                                    {"spills", "spilled registers"},
                                    {"atomics", "for atomics"},
                                    {"wave", "the last wave is partial"}}) {
    remove_all(scratch.path() / "run");
    const std::string file = (installed("share/warpsweep/tests/data/causes") / name).string() + ".yaml";
    ASSERT_EQ(warpsweep({"run", file, "--out", "run", "--device", "0"}).status, 0);
    const std::string text = explained({"planted", "twin"});
    const std::string account = text.substr(text.find("\n\n", text.find("A takes")) + 2);
    EXPECT_THAT(lines_of(account).at(0), HasSubstr(cause)) << text;
  }
}

TEST_P(ExplainingGpu, ItSaysWhatBoundsAKernel) {
  for (const auto& [sweep, bound] :
       {std::pair{"{benchmark: memory.access, variant: tuned, n: 2^26}", "memory: the use of device memory"},
        {"{benchmark: memory.access, variant: tuned, n: 2^10}", "the launch"},
        {"{benchmark: memory.access, variant: grid_stride, n: 2^22, grid: 8}", "too few blocks"},
        {"{benchmark: reduction.divergence, variant: by_lane, paths: 32}", "arithmetic"}}) {
    remove_all(scratch.path() / "run");
    run(std::string("sweep: ") + sweep);
    EXPECT_THAT(explained({"best"}), HasSubstr(std::string("Bound by ") + bound));
  }
}

TEST_P(ExplainingGpu, ARunKeepsTheProfilesOfItsWinnerAndBaselineWhoseCountsAreTheEmulators) {
  const std::string sweep =
      "benchmark: transpose\nsweep: {variant: [read_coalesced, tiled, padded], rows: 1024, cols: 1024, block: 32x8}\n"
      "baseline: read_coalesced";
  ASSERT_EQ(run(sweep, {"--explain"}).status, 0);
  EXPECT_THAT(warpsweep({"run", "run", "--explain"}).err, Not(HasSubstr("profiling")));
  warpsweep({"run", spec(sweep), "--device", "emulator", "--out", "emulated"});
  const std::vector<Record> measured = records();
  const std::vector<Record> emulated = records("emulated");
  const auto totals = [](const Record& record) {
    std::map<std::pair<int, AccessKind>, uint64_t> by_line;
    for (const Access& access : record.outcome.accesses)
      by_line[{access.line, access.kind}] += access.counts.sectors + access.counts.wavefronts;
    return by_line;
  };
  EXPECT_EQ(std::ranges::count_if(measured, [](const Record& one) { return one.outcome.profile.has_value(); }), 2);
  for (size_t i = 0; i < measured.size(); ++i) {
    if (measured[i].outcome.profile) {
      EXPECT_EQ(totals(measured[i]), totals(emulated.at(i)));
    }
  }
  variables["CUDA_VISIBLE_DEVICES"] = "";
  EXPECT_THAT(explained({"baseline", "best"}), ::testing::ContainsRegex("direct.cuh:.*32 sectors where 4 would do"));
}

TEST_P(ExplainingGpu, AUsersOwnFileHasItsLinesAndALibrarysKernelItsName) {
  WARPSWEEP_NEED_NVCC();
  scratch.write("count.cu", R"(__global__ void count(const float* in, unsigned* total) {
  if (in[blockIdx.x * blockDim.x + threadIdx.x] > -2) atomicInc(total, ~0U);
})");
  scratch.write("count.yaml", R"yaml(benchmark:
  source: count.cu
  buffers: {in: {input: f32, size: 2^22}, total: {inout: u32, size: 1, fill: 0, expect: "1 << 22"}}
  variants: {count: {call: "count(in, total)", threads: 2^22, block: 256}})yaml");
  ASSERT_EQ(warpsweep({"run", "count.yaml", "--out", "run", "--device", "0"}).status, 0);
  EXPECT_THAT(lines_of(explained({})), Contains(AllOf(StartsWith("  count.cu:2 "), HasSubstr("atomicInc(total"))));
  remove_all(scratch.path() / "run");
  run("benchmark: transpose\nsweep: {variant: cublas, rows: 2048, cols: 2048}");
  EXPECT_THAT(explained({}), HasSubstr("built without -lineinfo"));
}

TEST_P(ExplainingGpu, WithNoPermissionItSaysSoAndGivesTheEmulatorsCommand) {
  variables["LD_LIBRARY_PATH"] = test_plugin("forbidding-cupti") + ":" + environment("LD_LIBRARY_PATH");
  const Result result = run("benchmark: faults\nsweep: {variant: good}", {"--explain"});
  EXPECT_EQ(result.status, 0);
  EXPECT_THAT(result.err, AllOf(HasSubstr("this user may not read"), HasSubstr("spec.yaml --set variant=good")));
  expect_refusal({"explain", "run", "best"}, "this user may not read");
}

}  // namespace
}  // namespace warpsweep::test
