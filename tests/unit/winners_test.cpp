// Winners for programs, and tables of many knobs.
#include <nlohmann/json.hpp>
#include <sstream>

#include "build/commands.hpp"
#include "model/text.hpp"
#include "report/export/best.hpp"
#include "report/text/layout.hpp"
#include "report/text/progress.hpp"
#include "report/text/table.hpp"
#include "ship/header.hpp"
#include "support/held_run.hpp"
#include "support/program.hpp"

namespace warpsweep::test {
namespace {

Record record_with(int64_t rows, const Settings& knobs, double time) {
  Record record = timed_record("tiled", time);
  record.which.problem = std::make_shared<Problem>(Problem{"transpose", {{"rows", rows}, {"dtype", "f32"}}});
  record.which.knobs = knobs;
  record.outcome.kernel = "tiled<" + to_text(knobs.front().value) + ">";
  record.outcome.grid = Dim3{static_cast<uint64_t>(rows), 2};
  record.outcome.block = Dim3{32, 8};
  record.outcome.dynamic_shared_bytes = 128;
  return record;
}

class Winners : public ::testing::Test {
 protected:
  template <class Write>
  std::string written(Write write) {
    const Benchmark benchmark{.name = "transpose",
                              .macros = {{"define.PAD", "", int64_t{0}}, {"define.TYPE", "", "unsigned int"}}};
    const Contests contests = contests_of(records);
    std::ostringstream out;
    const Manifest manifest{.plugins = {{.benchmarks = {benchmark}}}};
    std::vector<Winner> winners;
    for (const Contest& contest : contests) winners.push_back(winner_of(contest, manifest));
    for (Winner& winner : winners)
      winner.flags = flags_for_own_build({std::make_shared<Source>(), Target::cubin, "sm_80", winner.macros});
    write(out, winners);
    return out.str();
  }

  std::vector<Record> records{record_with(64, {{"tile", int64_t{8}}, {"define.PAD", int64_t{0}}}, 2),
                              record_with(64, {{"tile", int64_t{16}}, {"define.PAD", int64_t{1}}}, 1),
                              record_with(99, {{"tile", int64_t{32}}, {"define.PAD", int64_t{2}}}, 3)};
};

TEST_F(Winners, JsonHasEachProblemsFastestWithAllItsMacros) {
  const auto all = nlohmann::json::parse(written(write_best_json));
  ASSERT_EQ(all.size(), 2);
  EXPECT_EQ(all[0]["knobs"].dump(), R"({"tile":16})");
  EXPECT_EQ(all[0]["define"].dump(), R"({"PAD":"1","TYPE":"unsigned int"})");
  EXPECT_EQ(all[1]["grid"].dump(), "[99,2,1]");
  EXPECT_THAT(written(write_best_table), HasSubstr("tiled tile=16 PAD=1"));
}

TEST_F(Winners, FlagsAreOneLineUnlessTheWinnersDiffer) {
  EXPECT_THAT(lines_of(written(write_best_flags)),
              ElementsAre(HasSubstr("# transpose rows=64"), StartsWith("-DPAD=2")));
  records.pop_back();
  EXPECT_EQ(written(write_best_flags), "-DPAD=1 '-DTYPE=unsigned int' -arch=sm_80\n");
}

TEST_F(Winners, TheHeaderLooksUpAProblemAsItIsCompiled) {
  WARPSWEEP_NEED_NVCC();
  records.back().device.name = "An \"odd\" GPU\\";
  Scratch scratch;
  scratch.write("best.h", written(write_best_header));
  const std::string file = scratch.write("main.cu", R"(
#define TRANSPOSE_CONFIG 1
#include "best.h"
using warpsweep_best::transpose::find;
static_assert(find(64, "f32")->tile == 16 && find(64, "f32")->define_PAD == 1 && find(99, "f32")->grid.x == 99, "");
static_assert(find(64, "f64") == nullptr && find(65, "f32") == nullptr && find(64, "f32", "Another") == nullptr, "");
static_assert(find(99, "f32", "An \"odd\" GPU\\")->shared_bytes == 128 && PAD == 2 && sizeof(TYPE) == 4, "");
static_assert(warpsweep_best::same(1e-5, double(1e-5f)) && !warpsweep_best::same(1e-5, 2e-5), "");
template <int Tile> __global__ void tiled() { static_assert(Tile == 32, ""); }
int main() { TRANSPOSE_KERNEL<<<find(99, "f32")->grid, find(99, "f32")->block>>>(); }
)");
  const ProgramResult result = run_program({"nvcc", "-std=c++14", "-c", file, "-o", file + ".o"});
  EXPECT_TRUE(result.succeeded) << result.err;
}

std::string table_of(const std::vector<Record>& records) {
  std::ostringstream out;
  write_table(out, HeldRun{.manifest = {.case_count = records.size()}, .records = records}, Detail::summary);
  return out.str();
}

TEST(KnobTable, ADozenKnobsAreNarrowColumnsAndOneThatNeverDiffersIsSaidOnce) {
  std::vector<Record> records;
  for (int64_t i = 1; i <= 3; ++i) {
    Settings knobs{{"define.SAME", int64_t{7}}};
    for (const char* name : {"BLOCK_SIZE", "BLOCK_STEP", "TILE_SIZE", "LOOP_UNROLL"}) {
      for (const char* side : {"_X", "_Y", "_Z"}) knobs.push_back({std::string("define.") + name + side, 16 * i});
    }
    records.push_back(record_with(64, knobs, static_cast<double>(i)));
  }
  const std::string table = table_of(records);
  EXPECT_THAT(table,
              AllOf(HasSubstr("has SAME=7\n"), HasSubstr("BSX is BLOCK_SIZE_X"), HasSubstr("BSX2 is BLOCK_STEP_X")));
  for (const std::string& line : lines_of(table))
    EXPECT_TRUE(width_of(line) <= 140 || line.starts_with("  best:")) << line;
}

TEST(KnobTable, FlopsAreShownWhereArithmeticIsNearToTheBound) {
  const auto table_at = [](double flop_rate) {
    Record record = timed_record("tiled", 1);
    record.device = {.sms = 132, .peak_sm_clock = 2e9};
    record.outcome.metrics.insert({{"bandwidth", 3e11}, {"peak_fraction", 0.1}, {"flop_rate", flop_rate}});
    return table_of({record});
  };
  EXPECT_THAT(table_at(5e10), AllOf(Not(HasSubstr("FLOP/s")), HasSubstr("of peak")));
  EXPECT_THAT(table_at(6e12), AllOf(HasSubstr("TFLOP/s"), HasSubstr("of peak")));
  EXPECT_THAT(table_at(5e13), AllOf(HasSubstr("TFLOP/s"), Not(HasSubstr("of peak"))));
}

TEST(KnobTable, FlopsAreSetAgainstThePeakForTheirType) {
  const auto table_at = [](const DeviceInfo& device, const std::string& type, double flop_rate) {
    Record record = timed_record("tiled", 1);
    record.device = device;
    record.outcome.flop_type = type;
    record.outcome.metrics["flop_rate"] = flop_rate;
    return table_of({record});
  };
  // The data sheets give 989 TFLOP/s in bf16 and 495 in tf32 for the first, and 165 in bf16 for the second.
  const DeviceInfo h100{.name = "H100", .compute_capability = 90, .sms = 132, .peak_sm_clock = 1.83e9};
  const DeviceInfo geforce{.name = "GeForce RTX 4090", .compute_capability = 89, .sms = 128, .peak_sm_clock = 2.52e9};
  EXPECT_THAT(table_at(h100, "bf16", 742e12), AllOf(HasSubstr("of bf16 peak"), HasSubstr(" 742 "), HasSubstr("75%")));
  EXPECT_THAT(table_at(h100, "f32", 31e12), AllOf(HasSubstr("of f32 peak"), HasSubstr("50%")));
  EXPECT_THAT(table_at(h100, "f32", 297e12), AllOf(HasSubstr("of tf32 peak"), HasSubstr("60%")));
  EXPECT_THAT(table_at(geforce, "bf16", 149e12), HasSubstr("90%"));
  EXPECT_THAT(table_at(h100, "", 5e11), AllOf(HasSubstr("GFLOP/s"), Not(HasSubstr("peak"))));
}

TEST(ProgressLine, ItShowsTheBuildsBesideTheCases) {
  std::ostringstream out;
  Progress progress(out, 120, 288);
  progress.building(16, 40);
  progress.running(timed_record("tiled", 1).which);
  EXPECT_THAT(out.str(), HasSubstr("0/288, building 16 (40 built)"));
}

using BestCommand = ProgramTest;

TEST_F(BestCommand, ItNamesAStoredRunsWinnersAndSaysWhenThereAreNone) {
  const Result result = warpsweep({"best", installed("share/warpsweep/examples/transpose")});
  EXPECT_EQ(result.status, 0);
  EXPECT_THAT(result.out, AllOf(HasSubstr("transpose dtype=f32"), HasSubstr("µs")));
  warpsweep({"run", spec("benchmark: twin_a"), "--device", "emulator", "--out", "run"});
  const Result emulated = warpsweep({"best", "run"});
  EXPECT_EQ(emulated.status, 1);
  EXPECT_THAT(emulated.err, HasSubstr("gives no times"));
}

}  // namespace
}  // namespace warpsweep::test
