// The parts of an audit that need no device: whom it is due for, the small case, and the disturbed PTX.
#include "audit/small_case.hpp"
#include "binary/fat_binary.hpp"
#include "binary/object_file.hpp"
#include "build/builder.hpp"
#include "model/json.hpp"
#include "model/text.hpp"
#include "plan/plan.hpp"
#include "ptx/disturb.hpp"
#include "results/audits.hpp"
#include "support/held_run.hpp"
#include "support/program.hpp"

namespace warpsweep::test {
namespace {

Record numbered_case(const std::string& variant, uint64_t number, std::optional<Status> audited = {}) {
  Record record = timed_record(variant, 1e-3 * static_cast<double>(number));
  record.which.id = number;
  if (audited) record.outcome.audit.emplace();
  if (audited == Status::wrong) record.outcome.audit->conviction = Conviction{record.which, {}};
  record.outcome.status = audited.value_or(Status::ok);
  return record;
}

std::vector<uint64_t> ids_due(const std::vector<Record>& records, AuditScope scope = AuditScope::best) {
  const Manifest manifest{.measure = {.audit = scope}};
  std::vector<uint64_t> ids;
  for (const Summary* summary : cases_to_audit(contests_of(records, manifest), manifest)) ids.push_back(summary->id);
  return ids;
}

TEST(DueAudits, EachVariantsBestIsDueUntilOneHasPassed) {
  std::vector records{numbered_case("a", 1), numbered_case("a", 2), numbered_case("b", 3), numbered_case("b", 4)};
  EXPECT_THAT(ids_due(records), ElementsAre(1, 3));
  records[0] = numbered_case("a", 1, Status::wrong);
  records[2] = numbered_case("b", 3, Status::ok);
  EXPECT_THAT(ids_due(records), ElementsAre(2));
  EXPECT_THAT(ids_due(records, AuditScope::all), ElementsAre(2, 4));
  EXPECT_THAT(ids_due(records, AuditScope::none), IsEmpty());
}

TEST(DueAudits, AfterEightConvictionsAVariantsOtherCasesCannotWin) {
  std::vector records{numbered_case("faulty", 9), numbered_case("slow", 10, Status::ok)};
  for (uint64_t number = 1; number < 8; ++number) records.push_back(numbered_case("faulty", number, Status::wrong));
  EXPECT_EQ(contests_of(records).front().best->id, 9U);
  records.push_back(numbered_case("faulty", 8, Status::wrong));
  EXPECT_EQ(contests_of(records).front().best->id, 10U);
  EXPECT_THAT(ids_due(records), IsEmpty());
  EXPECT_THAT(ids_due(records, AuditScope::all), ElementsAre(9));
  EXPECT_THAT(barred_remarks(contests_of(records).front()),
              ElementsAre(AllOf(HasSubstr("8 cases of `faulty`"), HasSubstr("measure.audit=all"))));
}

TEST(AuditKeys, AScopeAndPassesAreReadAsPeopleWriteThem) {
  const auto measure_of = [](const std::string& keys, const std::vector<std::string>& overrides = {}) {
    return parse_spec("benchmark: b\nmeasure: {" + keys + "}", "spec.yaml", overrides).measure;
  };
  EXPECT_EQ(measure_of("audit: All").audit, AuditScope::all);
  EXPECT_EQ(measure_of("audit: off").audit, AuditScope::none);
  EXPECT_EQ(measure_of("audit: true").audit, AuditScope::best);
  EXPECT_THAT(measure_of("passes: [Bounds, inputs]").skipped_passes,
              ElementsAre(AuditPass::schedules, AuditPass::emulator));
  EXPECT_THAT(measure_of("seed: 1", {"measure.passes=[schedules, bounds, emulator]"}).skipped_passes,
              ElementsAre(AuditPass::inputs));
  EXPECT_THAT(error_of([&] { measure_of("passes: [input]"); }), HasSubstr("`inputs`"));
  EXPECT_THAT(error_of([&] { measure_of("passes: []"); }), HasSubstr("passes"));
}

class SmallCase : public ::testing::Test {
 protected:
  // The small case for the plan's last case.
  [[nodiscard]] std::string small_case_of(const std::string& text,
                                          const std::vector<std::string>& overrides = {}) const {
    const Spec spec = parse_spec("benchmark: tiles\n" + text, "spec.yaml", overrides);
    const std::optional<Case> small =
        small_case_for(make_plan(spec, plugins_, DeviceKind::cuda).cases.back(), spec, plugins_);
    return small ? full_label(*small) : "none";
  }

 private:
  std::vector<Plugin> plugins_{
      {.benchmarks = {
           {.name = "tiles",
            .params = {{.name = "rows", .preset = 8}, {.name = "cols", .preset = 8}, {.name = "mode", .preset = 0}},
            .variants = {{.name = "tiled", .block = {32}, .knobs = {{.name = "tile", .preset = 8}}}}}}}};
};

TEST_F(SmallCase, ItHasTheEmulatorsParametersAndItsOwnKnobsAndBlock) {
  const std::string sweep = "sweep: {rows: 4096, cols: 2 * rows, mode: [0, 1], tile: [16, 32], block: [64, 128]}\n";
  const std::string small = "tiles rows=64 cols=128 mode=1 tiled tile=32 block=128";
  EXPECT_EQ(small_case_of(sweep + "emulator: {rows: 64, tile: 4, block: 32}"), small);
  EXPECT_EQ(small_case_of(sweep + "emulator: {rows: 64}", {"rows=8192"}), small);
  EXPECT_EQ(small_case_of(sweep + "emulator: {block: 32}"), "none");
  EXPECT_THAT(error_of([&] { return small_case_of(sweep + "where: rows % tile == 0\nemulator: {rows: 16}"); }),
              HasSubstr("(spec.yaml:3) is never true"));
}

class DisturbedPtx : public ProgramTest {
 protected:
  void SetUp() override { WARPSWEEP_NEED_NVCC(); }

  static Build built(const std::string& file, const std::string& text) {
    return Builder().get(
        cubin_recipe(std::make_shared<Source>(Source{".", {{file, to_hex(hash_of(text)), text}}, {}, {}}), "sm_90a"));
  }
};

TEST_F(DisturbedPtx, ItHoldsOnlyWhatTheLaunchedKernelsNeedAndBuilds) {
  const std::string text = built("k.cu", R"(
__constant__ float used[4], unused[4];
extern __shared__ float dynamic[];
__device__ __noinline__ float helper(int i) { return used[i % 4] + dynamic[i]; }
extern "C" __global__ void wanted(float* y) {
  __shared__ float fixed[64];
  fixed[threadIdx.x] = dynamic[threadIdx.x] = y[threadIdx.x];
  __syncthreads();
  y[threadIdx.x] = fixed[63 - threadIdx.x] + helper(threadIdx.x ^ 1);
}
extern "C" __global__ void other(float* y) { *y = unused[0]; }
__device__ void (*chosen)(float*) = wanted;
extern "C" __global__ void indirect(float* y, float (*f)(int)) { *y = f(1); })")
                               .ptx;
  const ptx::Declarations module(text);
  const std::string disturbed = ptx::disturbed_module(module, {{.name = "wanted", .block = {1024}}});
  EXPECT_THAT(disturbed, AllOf(HasSubstr("nanosleep"), HasSubstr("%dynamic_smem_size"), HasSubstr("ws_end, 256;"),
                               HasSubstr(".maxnreg 64")));
  const Build build = built("disturbed.ptx", disturbed);
  ASSERT_EQ(build.status, Status::ok) << build.message;
  EXPECT_THAT(names_of(ObjectFile(build.binary).kernels()), ElementsAre("wanted"));
  EXPECT_THAT(names_of(ObjectFile(build.binary).variables()), ElementsAre("used"));
  EXPECT_THAT(error_of([&] { ptx::disturbed_module(module, {{.name = "indirect", .block = {1}}}); }),
              HasSubstr("through a pointer"));
}

TEST_F(DisturbedPtx, APluginsPtxIsFoundHoweverItIsCompressed) {
  const std::string source = scratch.write("k.cu", "extern \"C\" __global__ void kept(float* y) { *y = 1; }");
  const std::string library = scratch.path() / "k.so";
  for (const char* mode : {"--compress-mode=speed", "--compress-mode=size", "--no-compress"}) {
    ASSERT_TRUE(run_program({"nvcc", "-shared", "-Xcompiler=-fPIC", "--cudart=none", "--no-device-link", mode,
                             "-gencode=arch=compute_80,code=compute_80", "-gencode=arch=compute_90a,code=compute_90a",
                             source, "-o", library})
                    .succeeded);
    EXPECT_THAT(ptx_in_library(read_file(library), 90), ElementsAre(AllOf(HasSubstr("sm_90a"), HasSubstr("kept"))));
    EXPECT_THAT(ptx_in_library(read_file(library), 100), ElementsAre(HasSubstr("sm_80")));
    EXPECT_THAT(ptx_in_library(read_file(library), 75), IsEmpty());
  }
}

}  // namespace
}  // namespace warpsweep::test
