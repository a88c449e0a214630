// Plugins and specs that were written for a released version go on working.
#include <warpsweep/emulator_abi.h>

#include <regex>

#include "model/json.hpp"
#include "model/text.hpp"
#include "support/program.hpp"
#include "system/program.hpp"

namespace released {
#undef WARPSWEEP_EMULATOR_ABI_H
#include "frozen/0.2/include/warpsweep/emulator_abi.h"
}  // namespace released

namespace warpsweep::test {
namespace {

namespace fs = std::filesystem;

class Frozen : public DeviceTest {
 protected:
  // "ID TEXT" for each case of a spec.
  Words planned_ids(const std::string& spec, const Words& options) {
    Words command{"check", frozen(spec), "--format", "jsonl"};
    command.insert(command.end(), options.begin(), options.end());
    Words cases;
    for (const std::string& line : lines_of(warpsweep(command).out)) {
      const auto which = from_json_text<Case>(line);
      cases.push_back(to_hex(which.id) + " " + canonical_text(which));
    }
    return cases;
  }
};

// With no comments, single spaces, and a semicolon after each macro.
std::string bare_declarations(const fs::path& header) {
  const std::string code = std::regex_replace(read_file(header), std::regex(R"(/\*[^]*?\*/)"), "");
  return std::regex_replace(std::regex_replace(code, std::regex("(#.*)"), "$1;"), std::regex(R"(\s+)"), " ");
}

TEST_P(Frozen, TheAbiHasOnlyGrownAtTheEndsOfItsStructs) {
  const std::regex declaration(
      R"(typedef struct \w+ \{[^}]*;|typedef [^;{]*;|WS_\w+ = \d+\b|#define [^;]*;|const ws_plugin\* \w+\([^;]*;)");
  const std::string now = bare_declarations(installed("include/warpsweep/abi.h"));
  for (const std::string release : {"0.2", "0.3"}) {
    const std::string then = bare_declarations(frozen(release + "/include/warpsweep/abi.h"));
    size_t count = 0;
    for (std::sregex_iterator found(then.begin(), then.end(), declaration); found != std::sregex_iterator();
         ++found, ++count)
      EXPECT_NE(now.find(found->str()), std::string::npos) << found->str();
    EXPECT_GE(count, 55U);
  }
}

#define EXPECT_SAME_FIELD(type, field)                               \
  EXPECT_EQ(offsetof(type, field), offsetof(released::type, field)); \
  EXPECT_EQ(sizeof(type::field), sizeof(released::type::field))

TEST_P(Frozen, WhatAPluginWithPtxUsesOfTheEmulatorHasNotMoved) {
  EXPECT_SAME_FIELD(ws_ptx_symbol, ptx);
  EXPECT_SAME_FIELD(ws_ptx_symbol, ptx_bytes);
  EXPECT_SAME_FIELD(ws_ptx_symbol, name);
  EXPECT_SAME_FIELD(ws_ptx_launch, is_cooperative);
  EXPECT_SAME_FIELD(ws_ptx_launch, grid);
  EXPECT_SAME_FIELD(ws_ptx_launch, block);
  EXPECT_SAME_FIELD(ws_ptx_launch, shared_bytes);
  EXPECT_SAME_FIELD(ws_ptx_launch, kernel);
  EXPECT_SAME_FIELD(ws_ptx_launch, stream);
  EXPECT_SAME_FIELD(ws_ptx_launch, arguments);
  EXPECT_SAME_FIELD(ws_emulator, self);
  EXPECT_SAME_FIELD(ws_emulator, allocate);
  EXPECT_SAME_FIELD(ws_emulator, release);
  EXPECT_SAME_FIELD(ws_emulator, launch_ptx);
  EXPECT_SAME_FIELD(ws_emulator, kernel_facts);
  EXPECT_SAME_FIELD(ws_emulator, find_variable);
  EXPECT_SAME_FIELD(ws_emulator, allocate_on_device);
  EXPECT_SAME_FIELD(ws_emulator, memory_space);
  EXPECT_SAME_FIELD(ws_emulator, with_device_memory);
  EXPECT_SAME_FIELD(ws_emulator, order);
  EXPECT_SAME_FIELD(ws_emulator, refuse);
}

TEST_P(Frozen, APluginBuiltOnTheOldHeadersIsRunCountedAndChecked) {
  run("benchmark: doubling\nsweep: {n: 1000, factor: [2, 3]}",
      {"--plugins", test_plugin("odd-plugins/doubling_ptx.emu.so")});
  ASSERT_THAT(statuses(), ElementsAre("only ok", "only wrong"));
  EXPECT_EQ(records().front().outcome.metric("load_sectors"), 1000 * 4 / 32);
}

TEST_P(Frozen, APluginBuiltWithTheFirstReleaseIsRefusedAndToldToBeRebuilt) {
  expect_refusal({"list", "--plugins", test_plugin("odd-plugins/doubling.emu.so")}, "rebuild it with this sdk");
}

TEST_P(Frozen, TheOldExamplesStillBuildAndRun) {
  expect_right(
      "sweep: [{benchmark: example, n: 1000, unroll: [1, 4]}, {benchmark: saxpy, n: 1000, dtype: [f32, f64]}, "
      "{benchmark: started, n: 1000}]");
}

TEST_P(Frozen, TheOldSpecPlansTheSameIds) {
  // A shipped benchmark may gain variants.
  EXPECT_THAT(planned_ids("0.1/spec.yaml", {"--plugins", test_plugin("test-plugins")}),
              ::testing::IsSupersetOf(lines_of(read_file(frozen("0.1/cases.txt")))));
}

TEST_P(Frozen, TheOldDescribedSpecPlansTheSameIdsAndRuns) {
  WARPSWEEP_NEED_NVCC();
  EXPECT_EQ(planned_ids("0.2/described.yaml", {}), lines_of(read_file(frozen("0.2/cases.txt"))));
  warpsweep({"run", frozen("0.2/described.yaml"), "--device", "emulator", "--out", "run"});
  EXPECT_THAT(statuses(), ElementsAre("plain ok", "unrolled ok", "unrolled ok", "unrolled wrong"));
}

TEST_P(Frozen, AnOldCaptureReplaysAndAnOldRunsWinnerShips) {
  WARPSWEEP_NEED_NVCC();
  warpsweep({"run", frozen("0.3/capture/spec.yaml"), "--device", "emulator", "--out", "run"});
  EXPECT_THAT(statuses(), ElementsAre("program skipped", "rebuilt ok"));
  EXPECT_THAT(warpsweep({"best", frozen("0.3/gpu-run"), "--format", "header"}).out, HasSubstr("mirror<true>"));
}

TEST_P(Frozen, AnUnfinishedOldSearchGoesOn) {
  WARPSWEEP_NEED_NVCC();
  fs::copy(frozen("0.2/emulator-search"), scratch.path() / "run", fs::copy_options::recursive);
  EXPECT_THAT(warpsweep({"status", "run"}).out, HasSubstr("2 ok"));
  EXPECT_EQ(warpsweep({"run", "run"}).status, 0);
  EXPECT_EQ(statuses(), Words(4, "unrolled ok"));
}

TEST_P(Frozen, EachPluginExportsOneSymbol) {
  size_t count = 0;
  for (const char* folder : {"plugins", "test-plugins"}) {
    for (const fs::directory_entry& file : fs::directory_iterator(test_plugin(folder))) {
      if (file.path().extension() != ".so") continue;
      const ProgramResult symbols = run_program({"nm", "--dynamic", "--defined-only", file.path()});
      EXPECT_THAT(lines_of(symbols.out), ElementsAre(::testing::EndsWith(" T warpsweep_plugin_v1"))) << file.path();
      ++count;
    }
  }
  EXPECT_GE(count, 10U);
}

WARPSWEEP_ON_THE_EMULATOR(Frozen);

}  // namespace
}  // namespace warpsweep::test
