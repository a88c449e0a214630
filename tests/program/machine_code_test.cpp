// What the profiler reads from cubins and from CUPTI's lists of counters. None of it needs a GPU.
#include "build/builder.hpp"
#include "build/source.hpp"
#include "gpu/profiler/decoder.hpp"
#include "gpu/profiler/line_table.hpp"
#include "gpu/profiler/range_profiler.hpp"
#include "gpu/profiler/units.hpp"
#include "model/text.hpp"
#include "support/program.hpp"

namespace warpsweep::test {
namespace {

TEST(LineTables, CodeInlinedFromTheToolkitHasItsCallersLineInEveryKernel) {
  WARPSWEEP_NEED_NVCC();
  Scratch scratch;
  scratch.write("k.cu", R"(extern "C" __global__ void first(const float* in, float* out) {
  const float x = __ldg(in + threadIdx.x);
  atomicAdd(out, x);
}
extern "C" __global__ void second(float* out) {
  const float x = out[threadIdx.x];
  out[threadIdx.x] = __shfl_xor_sync(~0U, x, 1);
}
extern "C" __global__ void divides(float* out) { out[0] /= out[1]; })");
  const auto source = std::make_shared<Source>(gather_source(scratch.path(), {"k.cu"}, {}));
  for (const char* architecture : {"sm_75", "sm_90"}) {
    const std::string cubin = Compiler().compile({source, Target::cubin, architecture}).build.binary;
    const auto lines_of_kernel = [&](const std::string& kernel) {
      const LineTable table(cubin, kernel);
      std::set<std::string> lines;
      for (uint64_t offset = 0; offset < 512; offset += 16) {
        if (const std::optional<SourceLine> line = table.line_at(offset))
          lines.insert(split(line->file, "/").back() + ":" + std::to_string(line->line));
      }
      return lines;
    };
    EXPECT_THAT(lines_of_kernel("first"), ElementsAre("k.cu:1", "k.cu:2", "k.cu:3", "k.cu:4"));
    EXPECT_THAT(lines_of_kernel("second"), ElementsAre("k.cu:5", "k.cu:6", "k.cu:7", "k.cu:8"));
    EXPECT_THAT(lines_of_kernel("divides"), ElementsAre(::testing::MatchesRegex("__cuda_.*div.*:0"), "k.cu:9"));
    EXPECT_THAT(lines_of_kernel("third"), IsEmpty());
  }
  EXPECT_FALSE(LineTable("", "first").line_at(0));
}

TEST(Decoder, AWaitCountsForTheLineOfWhatItAwaitsAndAHelperForItsCaller) {
  WARPSWEEP_NEED_NVCC();
  Scratch scratch;
  scratch.write("k.cu", R"(__device__ __forceinline__ float fetch(const float* at) { return *at; }
extern "C" __global__ void kernel(const float* in, float* out, unsigned n) {
  __shared__ float4 tile[64];
  const float x = fetch(in + threadIdx.x);
  tile[threadIdx.x] = {x * x, 1, 2, 3};
  __syncthreads();
  const float y = tile[n].x;
  atomicAdd(out + threadIdx.x / n, y + 1);
})");
  const auto source = std::make_shared<Source>(gather_source(scratch.path(), {"k.cu"}, {}));
  for (const char* architecture : {"sm_75", "sm_80", "sm_90", "sm_120"}) {
    const std::string cubin = Compiler().compile({source, Target::cubin, architecture}).build.binary;
    const LineTable table(cubin, "kernel");
    const DecodedFunction function(cubin, "kernel");
    std::set<std::string> done, awaited;
    const auto at = [&](uint64_t offset) {
      return ":" + std::to_string(table.line_at(offset).value_or(SourceLine{}).line);
    };
    for (uint64_t offset = 0; offset < code_in(cubin, "kernel").size(); offset += 16) {
      done.insert(std::string(to_text(function.work_at(offset))) + at(offset) +
                  (function.is_narrow_at(offset) ? " narrow" : ""));
      for (const char* reason : {"long_scoreboard", "short_scoreboard", "barrier"}) {
        const Blame blame = function.blame(offset, reason, [](uint64_t /*offset*/) { return 1; });
        if (blame.offset != offset) awaited.insert(blame.kind + at(blame.offset));
      }
    }
    EXPECT_THAT(done, ::testing::IsSupersetOf({"load:4 narrow", "arithmetic:5", "shared:5", "barrier:6",
                                               "shared:7 narrow", "reciprocal:8", "atomic:8"}))
        << architecture;
    EXPECT_THAT(awaited, ::testing::IsSupersetOf({"load:4", "barrier:6", "shared:7"})) << architecture;
  }
}

TEST(UnitCounters, EachChipHasThoseThatItNeeds) {
  const auto counters_of = [](const char* chip) {
    return join(cuda::metrics_of_chip(chip, cuda::unit_counter_names()), " ");
  };
  try {
    counters_of("GH100");
  } catch (const CountersUnavailable& refusal) {
    GTEST_SKIP() << refusal.what();
  }
  for (const char* chip : {"TU104", "GA100", "AD102", "GH100", "GA10B"}) {
    EXPECT_THAT(counters_of(chip),
                AllOf(HasSubstr("gpu__time_duration"), HasSubstr("dram_"), HasSubstr("lts__d_atomic"),
                      HasSubstr("sm__issue_active"), HasSubstr("pipe_tensor"), HasSubstr("_dst_fp32")))
        << chip;
  }
  EXPECT_THAT(counters_of("TU104"), HasSubstr("pipe_fp16"));
  EXPECT_THAT(counters_of("GA100"), HasSubstr("pipe_fp16"));
  EXPECT_THAT(counters_of("GA10B"), Not(HasSubstr("dram__throughput")));
}

TEST(UnitCounters, ALackingOneIsLeftOutAndAGeForcesF32SumsCountTwice) {
  std::vector<double> values;
  for (const std::string& name : cuda::unit_counter_names()) {
    const bool is_share = name.ends_with("_elapsed");
    values.push_back(!is_share                                                                     ? 1e9
                     : name.find("pipe_tensor") != name.npos || name.find("src_bf16") != name.npos ? 48
                                                                                                   : NAN);
  }
  EXPECT_EQ(cuda::profile_of_units({values}, false).unit_seconds, (Metrics{{"tensor", 0.48}}));
  EXPECT_EQ(cuda::profile_of_units({values}, true).unit_seconds, (Metrics{{"tensor", 0.96}}));
}

}  // namespace
}  // namespace warpsweep::test
