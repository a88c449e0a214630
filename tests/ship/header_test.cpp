// `best --format header`, used as its manual shows, gives the tuned kernel's answer or does not compile.
#include "support/shipping.hpp"

namespace warpsweep::test {
namespace {

constexpr const char* flip_source = R"(
#ifndef GAIN
#define GAIN 1
#endif
__global__ void flip(const float* x, float* y) {
  extern __shared__ float tile[];
  for (int k = threadIdx.x; k < TILE; k += blockDim.x) tile[k] = x[blockIdx.x * TILE + k];
  __syncthreads();
  for (int k = threadIdx.x; k < TILE; k += blockDim.x) y[blockIdx.x * TILE + k] = GAIN * tile[TILE - 1 - k] + OFFSET;
})";

constexpr const char* flip_spec = R"yaml(
benchmark:
  source: flip.cu
  flags: [-DGAIN=2, --use_fast_math, -include, offset.h]
  params: {tile: 8192}
  buffers:
    x: {input: f32, size: 2 * tile}
    y: {output: f32, size: 2 * tile, expect: "2 * x[i / tile * tile + tile - 1 - i % tile] + 1"}
  variants: {flip: {call: "flip(x, y)", grid: 2, shared: 4 * tile}}
sweep: {tile: [8192, 16384], define: {TILE: tile}})yaml";

constexpr const char* flip_program = R"(
#include <cstdio>
#include "best.h"
#include "flip.cu"
static_assert(GAIN == 2 && OFFSET == 1, "");
int main() {
  constexpr auto best = *warpsweep_best::flip::find(TILE);
  float *x, *y;
  cudaMallocManaged(&x, 8 * TILE), cudaMallocManaged(&y, 8 * TILE);
  x[TILE - 1] = 10;
  FLIP_KERNEL<<<best.grid, best.block, best.shared_bytes>>>(x, y);
  cudaDeviceSynchronize();
  printf("%d %g", TILE, y[0]);
})";

void write_flip(Scratch& scratch) {
  scratch.write("flip.cu", flip_source);
  scratch.write("offset.h", "#ifndef OFFSET\n#define OFFSET 1\n#endif\n");
}

class OwnHeader : public Shipping {
 protected:
  // Exports the winner of a kernel `k(x, y)` that copies 32 floats.
  Result export_copy(const std::string& file, const std::string& source, const std::string& keys = "",
                     const std::string& rest = "") {
    scratch.write(file, source);
    tune("benchmark:\n  source: " + file +
             "\n  buffers: {x: {input: f32, size: 32}, y: {output: f32, size: 32, expect: 'x[i]'}}\n"
             "  variants: {k: {call: 'k(x, y)', grid: 2, block: 16" +
             keys + "}}\n" + rest,
         [](Record&) { return 1e-3; });
    Result exported = best("header");
    scratch.write("best.h", exported.out);
    return exported;
  }
  static std::string launching(const std::string& file, const std::string& kernel) {
    return "#include \"best.h\"\n#include \"" + file + "\"\nint main() { " + kernel +
           "<<<2, 16>>>(nullptr, nullptr); }";
  }
};

constexpr const char* copy_kernel =
    "__global__ void k(const float* x, float* y) { const int i = blockIdx.x * 16 + threadIdx.x; ";

TEST_F(OwnHeader, OneWinnersGridNeverReachesAnothersKernel) {
  tune(copy_data("scale.yaml"), scale_timing);
  scratch.write("best.h", best("header").out);
  const std::string head = "#include \"best.h\"\n#include \"scale.cu\"\nusing warpsweep_best::scale::find;\n";
  const std::string at_4096 =
      head +
      "int main() { constexpr auto best = *find(4096); SCALE_KERNEL<<<best.grid, best.block>>>(nullptr, nullptr); }";
  EXPECT_THAT(build(at_4096, {"-c"}).err, HasSubstr("another_kernel_so_define_SCALE_CONFIG_as_its_index"));
  EXPECT_EQ(build(at_4096, {"-c", "-DSCALE_CONFIG=2"}).err, "");
  EXPECT_THAT(build(at_4096, {"-c", "-DSCALE_CONFIG=3"}).err, HasSubstr("SCALE_CONFIG must be below 3"));
  EXPECT_EQ(
      build(head + "static_assert(find(256)->grid.x == 8 && find(4096)->grid.x == 0 && find(4096)->tile == 128, \"\");",
            {"-c"})
          .err,
      "");
  EXPECT_EQ(
      build(
          head +
              "constexpr auto a = *find(256), b = *find(4096);\nstatic_assert(a.grid.x == 8 && b.grid.x == 32, \"\");",
          {"-c", "-DSCALE_CONFIG=-1"})
          .err,
      "");
}

TEST_F(OwnHeader, ItCarriesTheSpecsMacrosAndHeadersAndAsksForLargeSharedMemory) {
  write_flip(scratch);
  tune(flip_spec, [](Record&) { return 1e-3; });
  const std::string header = best("header").out;
  EXPECT_THAT(header, AllOf(HasSubstr("FLIP_KERNEL flip\n"), HasSubstr("with_shared_memory(flip, 65536)"),
                            HasSubstr("--use_fast_math")));
  scratch.write("best.h", header);
  EXPECT_EQ(build(flip_program, {"-c", "-DFLIP_CONFIG=1"}).err, "");
}

TEST_F(OwnHeader, AWinnerThatNeedsItsGpusOwnTargetSaysSo) {
  if (run_program({"nvcc", "--version"}).out.find("release 12.") != std::string::npos)
    GTEST_SKIP() << "before CUDA 13, no target takes over 48 KiB of static shared memory";
  const Result exported = export_copy(
      "big.cu", copy_kernel + std::string("__shared__ volatile float tile[16384]; tile[i] = x[i]; y[i] = tile[i]; }"));
  EXPECT_THAT(exported.err, HasSubstr("the winner must be built for sm_90a"));
  const std::string program = launching("big.cu", "BIG_KERNEL");
  EXPECT_THAT(build(program, {"-c"}).err, HasSubstr("add -gencode=arch=compute_90a,code=sm_90a"));
  EXPECT_THAT(build(program, {"-c", "-arch=sm_90"}).err, HasSubstr("BIG_needs_arch_sm_90a"));
  EXPECT_EQ(build(program, {"-c", "-arch=sm_90a"}).err, "");
}

TEST_F(OwnHeader, AKernelThatIsOtherCodeForAnOlderGpuIsNotBuiltForOne) {
  export_copy("guarded.cu", copy_kernel + std::string("\n#if __CUDA_ARCH__ >= 800\ny[i] = x[i];\n#endif\n(void)i; }"));
  const std::string program = launching("guarded.cu", "GUARDED_KERNEL");
  EXPECT_THAT(build(program, {"-c", "-arch=sm_75"}).err, HasSubstr("only when built for sm_80 or later"));
  EXPECT_EQ(build(program, {"-c", "-arch=sm_86"}).err, "");
}

TEST_F(OwnHeader, ACooperativeKernelSuitsOnlyTheRuntimesFunctionForIt) {
  export_copy("whole.cu", copy_kernel + std::string("y[i] = x[i]; }"), ", cooperative: true");
  EXPECT_THAT(build(launching("whole.cu", "WHOLE_KERNEL"), {"-c"}).err, HasSubstr("needs_cudaLaunchCooperativeKernel"));
  EXPECT_EQ(build("#include \"best.h\"\n#include \"whole.cu\"\nint main() { cudaLaunchCooperativeKernel(WHOLE_KERNEL, "
                  "2, 16, nullptr); }",
                  {"-c"})
                .err,
            "");
}

TEST_F(OwnHeader, NamesThatCppHasTakenGetAnUnderscore) {
  export_copy("xor.cu", copy_kernel + std::string("y[i] = x[i]; }"), "",
              "  params: {using: 1, using_: 2, new: 3, config: 4, linux: 5}");
  EXPECT_EQ(build(launching("xor.cu",
                            "static_assert(warpsweep_best::xor_::find(1, 2, 3, 4, 5)->using_ == 1, \"\"); XOR__KERNEL"),
                  {"-c"})
                .err,
            "");
}

using OwnHeaderOnAGpu = DeviceTest;

TEST_P(OwnHeaderOnAGpu, APlainBuildGivesTheTunedKernelsAnswerWithAnySharedMemory) {
  write_flip(scratch);
  ASSERT_EQ(run(flip_spec).status, 0);
  scratch.write("best.h", warpsweep({"best", "run", "--format", "header"}).out);
  for (const auto& [config, printed] : {std::pair{"-DFLIP_CONFIG=0", "8192 21"}, {"-DFLIP_CONFIG=1", "16384 21"}}) {
    const ProgramResult built =
        run_program({"nvcc", config, scratch.write("main.cu", flip_program), "-o", scratch.path() / "main"});
    ASSERT_TRUE(built.succeeded) << built.err;
    EXPECT_EQ(run_program({scratch.path() / "main"}).out, printed);
  }
}

WARPSWEEP_ON_A_GPU(OwnHeaderOnAGpu);

}  // namespace
}  // namespace warpsweep::test
