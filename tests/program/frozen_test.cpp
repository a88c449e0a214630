// What was written against, or stored by, a released version goes on working.
#include <nlohmann/json.hpp>
#include <regex>

#include "model/json.hpp"
#include "model/text.hpp"
#include "support/program.hpp"
#include "system/program.hpp"

namespace warpsweep::test {
namespace {

namespace fs = std::filesystem;

class Frozen : public DeviceTest {
 protected:
  static fs::path frozen(const std::string& path) { return installed("share/warpsweep/tests/frozen/0.1") / path; }
};

// With no comments, single spaces, and a semicolon after each macro.
std::string bare_declarations(const fs::path& header) {
  const std::string code = std::regex_replace(read_file(header), std::regex(R"(/\*[^]*?\*/)"), "");
  return std::regex_replace(std::regex_replace(code, std::regex("(#.*)"), "$1;"), std::regex(R"(\s+)"), " ");
}

TEST_P(Frozen, TheAbiHasOnlyGrownAtTheEndsOfItsStructs) {
  const std::regex declaration(
      R"(typedef struct \w+ \{[^}]*;|typedef [^;{]*;|WS_\w+ = \d+\b|#define [^;]*;|const ws_plugin\* \w+\([^;]*;)");
  size_t count = 0;
  for (const std::string header : {"include/warpsweep/abi.h", "include/warpsweep/emulator_abi.h"}) {
    const std::string then = bare_declarations(frozen(header));
    const std::string now = bare_declarations(installed(header));
    for (std::sregex_iterator found(then.begin(), then.end(), declaration); found != std::sregex_iterator();
         ++found, ++count)
      EXPECT_NE(now.find(found->str()), std::string::npos) << found->str();
  }
  EXPECT_EQ(count, 61U);
}

TEST_P(Frozen, APluginBuiltOnTheOldHeadersIsRunCountedAndChecked) {
  run("benchmark: doubling\nsweep: {n: 1000, factor: [2, 3]}",
      {"--plugins", test_plugin("odd-plugins/doubling.emu.so")});
  ASSERT_THAT(statuses(), ElementsAre("only ok", "only wrong"));
  EXPECT_EQ(records().front().outcome.metric("load_sectors"), 1000 * 4 / 32);
}

TEST_P(Frozen, TheOldExamplesStillBuildAndRun) {
  expect_right(
      "sweep: [{benchmark: example, n: 1000, unroll: [1, 4]}, {benchmark: saxpy, n: 1000, dtype: [f32, f64]}]");
}

TEST_P(Frozen, TheOldSpecPlansTheSameIds) {
  const Result result =
      warpsweep({"check", frozen("spec.yaml"), "--format", "jsonl", "--plugins", test_plugin("test-plugins")});
  std::vector<std::string> cases;
  for (const std::string& line : lines_of(result.out)) {
    const auto which = from_json_text<Case>(line);
    cases.push_back(to_hex(which.id) + " " + canonical_text(which));
  }
  // A shipped benchmark may gain variants.
  EXPECT_THAT(cases, ::testing::IsSupersetOf(lines_of(read_file(frozen("cases.txt"))))) << result.err;
}

TEST_P(Frozen, TheOldRunsOpenWhole) {
  variables["PATH"] = scratch.path();  // No real Slurm is to be asked about their job.
  for (const std::string name : {"gpu-run", "emulator-run"}) {
    const std::string folder = frozen(name);
    const std::vector<std::string> then = lines_of(read_file(frozen(name + ".jsonl")));
    const Result exported = warpsweep({"report", folder, "--format", "jsonl"});
    const std::vector<std::string> now = lines_of(exported.out);
    EXPECT_EQ(exported.err, "");
    ASSERT_EQ(now.size(), then.size());
    for (size_t i = 0; i < now.size(); ++i) {
      for (const auto& change : nlohmann::json::diff(nlohmann::json::parse(then[i]), nlohmann::json::parse(now[i])))
        EXPECT_EQ(change.at("op"), "add") << change;
    }
    // Each holds a wrong case.
    for (const char* format : {"table", "html", "csv", name == "gpu-run" ? "gbench" : "jsonl"})
      EXPECT_EQ(warpsweep({"report", folder, "--format", format, "--all", "-o", "report"}).status, 1) << format;
    EXPECT_THAT(warpsweep({"report", folder}).out, HasSubstr("1 holds"));
    EXPECT_THAT(warpsweep({"status", folder}).out, HasSubstr("1 wrong"));
    EXPECT_EQ(warpsweep({"compare", folder, folder, "--threshold", "1%"}).status, 0);
  }
  EXPECT_THAT(warpsweep({"status", frozen("emulator-run")}).out, HasSubstr("Job 1: "));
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
