// From a spec's text to its cases.
#include "plan/plan.hpp"

#include "support/demo.hpp"

namespace warpsweep::test {
namespace {

using Texts = std::vector<std::string>;

Texts each_case(const std::string& text, const std::function<std::string(const Case&)>& describe,
                const Texts& overrides = {}) {
  Texts all;
  for (const Case& which : plan_of(text, overrides).cases) all.push_back(describe(which));
  return all;
}
Texts variants_of(const std::string& text, const Texts& overrides = {}) {
  return each_case("benchmark: demo\n" + text, variant_label, overrides);
}
Texts problems_of(const std::string& text, const Texts& overrides = {}) {
  return each_case(
      text, [](const Case& which) { return to_text(which.problem->params); }, overrides);
}
Texts sizes_of(const std::string& axes, const Texts& overrides = {}) {
  return each_case(
      "benchmark: demo\nsweep: {variant: tuned, " + axes + "}",
      [](const Case& which) {
        return to_text(which.problem->params[1].value) + "," + to_text(which.problem->params[2].value);
      },
      overrides);
}

TEST(Plan, ABenchmarkAloneGivesEveryVariantWithItsDefaults) {
  EXPECT_THAT(variants_of(""), ElementsAre("plain block=256", "tiled tile=16 block=32x8", "tuned"));
  const Plan plan = plan_of("benchmark: demo");
  EXPECT_EQ(canonical_text(plan.cases.at(1)), "demo|cols=8,dtype=f32,rows=8|tiled|tile=16|auto|32x8");
  ASSERT_EQ(plan.plugins.size(), 1U);
  EXPECT_EQ(plan.plugins[0].benchmarks.size(), 1U);
}

TEST(Plan, AVariantRunsOnceForAxesThatItLacks) {
  EXPECT_THAT(variants_of("sweep: {tile: [16, 32], block: [64, 128]}"),
              ElementsAre("plain block=64", "plain block=128", "tiled tile=16 block=64", "tiled tile=16 block=128",
                          "tiled tile=32 block=64", "tiled tile=32 block=128", "tuned"));
}

TEST(Plan, AVariantPassesAWhereThatNamesAnAxisItLacks) {
  EXPECT_THAT(
      variants_of("sweep: {tile: [16, 32], block: [8x8, 64x32]}\nwhere: [block.x * block.y <= 1024, tile == 32]"),
      ElementsAre("plain block=8x8", "tiled tile=32 block=8x8", "tuned"));
  EXPECT_THAT(variants_of("sweep: {variant: plain, grid: [auto, 2, 9]}\nwhere: grid.x > 4"),
              ElementsAre("plain block=256", "plain block=256 grid=9"));
}

TEST(Plan, EachPartOfAnAndIsAConditionOfItsOwn) {
  EXPECT_THAT(sizes_of("rows: [1, 9], where: rows < 5 and block <= 256"), ElementsAre("1,8"));
}

TEST(Plan, AWordIsReadAsOneOfItsAxis) {
  std::vector<Plugin> plugins = demo_plugins();
  plugins[0].benchmarks[0].variants[0].name = "tile";
  const Plan plan =
      make_plan(parse_spec("benchmark: demo\nwhere: variant == tile", "s", {}), plugins, DeviceKind::cuda);
  ASSERT_EQ(plan.cases.size(), 1U);
  EXPECT_EQ(plan.cases[0].variant, "tile");
}

TEST(Plan, AWhereComparesWordsWithOrWithoutQuotes) {
  EXPECT_THAT(variants_of("where: variant != plain and variant != 'TUNED' and dtype == f32"),
              ElementsAre("tiled tile=16 block=32x8"));
}

TEST(Plan, AWhereComparesAWholeShape) {
  const std::string sweep = "sweep: {variant: plain, block: [256, 32x8, 8x32, 32x8x2]}\nwhere: ";
  EXPECT_THAT(variants_of(sweep + "block == 32x8"), ElementsAre("plain block=32x8"));
  EXPECT_THAT(variants_of(sweep + "block == 4 * 8 X 8 x 2 or block == 8×32"),
              ElementsAre("plain block=8x32", "plain block=32x8x2"));
  EXPECT_THAT(variants_of(sweep + "block != 32x8 and block == 256"),
              ElementsAre("plain block=256", "plain block=8x32"));
}

TEST(Plan, AllStandsForEveryVariant) {
  EXPECT_EQ(variants_of("sweep: {variant: all}"), variants_of(""));
  EXPECT_EQ(variants_of("sweep: {variant: plain}", {"variant=ALL"}), variants_of(""));
}

// The values of a boolean `fast` and a number `level`, which starts as 0.
Texts flags_of(const std::string& text) {
  const Benchmark flags{"flags",
                        "",
                        "flags",
                        {{"fast", "", "false", {}, {}, {"false", "true"}}, {"level", "", int64_t{0}, {}, {}, {}}},
                        {{.name = "only", .launch_kind = LaunchKind::own}},
                        {}};
  Texts all;
  for (const Case& which : make_plan(parse_spec("benchmark: flags\n" + text, "s", {}),
                                     {{"flags", "flags.so", "", {flags}}}, DeviceKind::cuda)
                               .cases)
    all.push_back(to_text(which.problem->params[0].value) + "," + to_text(which.problem->params[1].value));
  return all;
}

TEST(Plan, ABooleanMayBeSpeltInEachUsualWay) {
  EXPECT_THAT(flags_of("sweep: {fast: [yes, On, 1, TRUE]}"), ElementsAre("true,0"));
  EXPECT_THAT(flags_of("sweep: {fast: [no, off, 0]}"), ElementsAre("false,0"));
  EXPECT_THAT(error_of([] { flags_of("sweep: {fast: 2}"); }), HasSubstr("unknown fast `2`"));
}

TEST(Plan, AFlagAloneIsACondition) {
  const std::string sweep = "sweep: {fast: [false, true], level: [0, 2]}\nlet: {high: level > 1}\nwhere: ";
  for (const char* condition : {"fast", "fast == yes", "fast == 1", "not (fast == off)"})
    EXPECT_THAT(flags_of(sweep + condition), ElementsAre("true,0", "true,2")) << condition;
  for (const char* condition : {"not fast and level", "[not fast, level]", "high and not fast"})
    EXPECT_THAT(flags_of(sweep + condition), ElementsAre("false,2")) << condition;
}

TEST(Plan, AWhereGuardsTheDivisionOfADerivedAxis) {
  EXPECT_THAT(sizes_of("rows: [1, 0x11], cols: 64 / (rows - 1), where: rows > 1"), ElementsAre("17,4"));
}

TEST(Plan, RangesIncludeBothEnds) {
  EXPECT_THAT(sizes_of("rows: {from: 32, to: 128, times: 2}"), ElementsAre("32,8", "64,8", "128,8"));
  EXPECT_THAT(sizes_of("rows: [1, {from: 10, to: 35, step: 10}]"), ElementsAre("1,8", "10,8", "20,8", "30,8"));
  EXPECT_THAT(sizes_of("rows: {from: 2^61, to: 2^62 - 1, times: 2}"), ElementsAre("2305843009213693952,8"));
  EXPECT_THAT(problems_of("benchmark: pick\nsweep: {keep: {from: -0.3, to: 0.3, step: 0.1}}"),
              ElementsAre("keep=-0.3", "keep=-0.2", "keep=-0.1", "keep=0", "keep=0.1", "keep=0.2", "keep=0.3"));
}

TEST(Plan, AGridKeepsSmsAsText) {
  EXPECT_THAT(variants_of("sweep: {variant: plain, block: 4, grid: [{from: sms, to: 4*sms, times: 2}, sms * 4, sms x "
                          "1, rows / block x sms]}"),
              ElementsAre("plain block=4 grid=sms", "plain block=4 grid=2*sms", "plain block=4 grid=4*sms",
                          "plain block=4 grid=2 x sms"));
}

TEST(Plan, AnAxisMayUseOthersInAnyOrderAndWhereRunsBeforeTheyAreJudged) {
  EXPECT_THAT(sizes_of("cols: rows / 3, rows: [3, 4, 9], where: rows % 3 == 0"), ElementsAre("3,1", "9,3"));
  EXPECT_THAT(sizes_of("rows: block * 2, block: [4, 4x2]"), ElementsAre("8,8", "16,8"));
}

TEST(Plan, AWhereGuardsAnAxisOrAConditionThatWouldDivideByZero) {
  EXPECT_THAT(sizes_of("rows: [1, 2, 4], cols: 6 / (rows - 1), where: rows > 1"), ElementsAre("2,6", "4,2"));
  // The guard names more axes, so it is tested later.
  EXPECT_THAT(sizes_of("rows: [1, 2], cols: [1, 2], where: [rows * cols > 2, 4 % (rows - 1) == 0]"),
              ElementsAre("2,2"));
  EXPECT_THAT(error_of([] { sizes_of("rows: [1, 2], where: 4 % (rows - 1) == 0"); }), HasSubstr("division by zero"));
}

TEST(Plan, OnlyLegalCasesCountAgainstTheLimitAndTheyKeepTheSweepsOrder) {
  const std::string million = "{from: 1, to: 1e6}";
  EXPECT_THAT(variants_of("sweep: {variant: plain, block: " + million + ", grid: " + million + ", rows: " + million +
                          "}\n" + "where: [grid + block == 4, grid < 4, rows == 7]"),
              ElementsAre("plain block=1 grid=3", "plain block=2 grid=2", "plain block=3 grid=1"));
}

TEST(Plan, AnEmptyOneNamesTheConditionThatEmptiesIt) {
  const std::string start = "benchmark: demo\nsweep: {rows: [1, 2, 3], cols: [1, 2]}\nwhere:\n- rows > 2\n";
  EXPECT_EQ(plan_of(start + "- cols > 2\n- rows > 1").why_empty, "`cols > 2` (s.yaml:5) is never true");
  EXPECT_EQ(plan_of(start + "- cols > 0 and rows == cols\n- rows > 1").why_empty,
            "`rows == cols` (s.yaml:5) is never true where the conditions before it are");
}

TEST(Plan, ZippedAxesAdvanceTogether) {
  EXPECT_THAT(sizes_of("rows: [1, 2], cols: [3, 4], zip: [rows, cols]"), ElementsAre("1,3", "2,4"));
  EXPECT_THAT(variants_of("sweep: {variant: [plain, tiled], block: [64, 8x8], zip: [variant, block]}"),
              ElementsAre("plain block=64", "tiled tile=16 block=8x8"));
}

TEST(Plan, AUnionHasEachCaseOnceGroupedByProblem) {
  const std::string text =
      "benchmark: demo\nsweep:\n- {variant: plain, rows: [1, 2]}\n- {benchmark: pick}\n- {variant: [plain, tuned], "
      "rows: 1}";
  EXPECT_THAT(each_case(text, full_label),
              ElementsAre("demo dtype=f32 rows=1 cols=8 plain block=256", "demo dtype=f32 rows=1 cols=8 tuned",
                          "demo dtype=f32 rows=2 cols=8 plain block=256", "pick keep=0.5 only"));
  EXPECT_EQ(plan_of(text).problem_count, 3U);
}

TEST(Plan, SetReplacesAnAxisWhereverItExists) {
  EXPECT_THAT(sizes_of("rows: [1, 2], cols: rows", {"ROWS=[2^4, 1Ki]"}), ElementsAre("16,16", "1024,1024"));
  EXPECT_THAT(sizes_of("rows: [1, 2], cols: [3, 4], zip: [rows, cols]", {"rows=min(7, 9)"}), ElementsAre("7,3", "7,4"));
  EXPECT_THAT(problems_of("sweep: [{benchmark: pick}, {benchmark: demo, variant: tuned}]", {"keep=1"}),
              ElementsAre("keep=1", "dtype=f32 rows=8 cols=8"));
  EXPECT_THAT(error_of([] { sizes_of("rows: 1", {"row=2"}); }),
              StartsWith("--set row=2: unknown axis `row`; did you mean `rows`?"));
  EXPECT_THAT(error_of([] { sizes_of("rows: 1", {"block=64,128"}); }), HasSubstr("write [32, 64] for several values"));
}

TEST(Plan, ASpecAsPeopleTypeItGivesTheSameCaseIds) {
  const auto ids = [](const std::string& text) {
    return each_case(text, [](const Case& which) { return std::to_string(which.id); });
  };
  const Texts clean = ids("benchmark: demo\nsweep:\n  variant: tiled\n  rows: 1024\n  block: 32x8\n");
  for (const char* text :
       {"benchmark: demo\r\nsweep:\r\n  variant: tiled\r\n  rows: 1024\r\n  block: 32x8\r\n",
        "\xef\xbb\xbf"
        "Benchmark: DEMO\nSWEEP: {Variant: Tiled, Rows: '1024', block: 32X8}",
        "---\nsweep: {block: 32 x 8 x 1, rows: [1Ki, 2^10], variant: [tiled], dtype: F32, tile: 16, grid: "
        "AUTO}\nbenchmark: demo\n---\n",
        "benchmark: demo\nsweep: {variant: tiled, rows: 1_024, block: 32×8}  # mine\nwhere:\nmeasure:\n",
        "benchmark: demo\nsweep:\n- &base {variant: tiled, rows: 1024}\n- {<<: *base, block: 32x8}\n- {rows: 2^10, <<: "
        "[{rows: 1}, *base]}"}) {
    EXPECT_EQ(ids(text), clean) << text;
  }
  std::string wide = "\xff\xfe";
  for (const char c : std::string("benchmark: demo\r\nsweep: {variant: tiled, rows: 01024}\r\n")) wide += {c, '\0'};
  EXPECT_EQ(ids(wide), clean) << "UTF-16";
}

TEST(Plan, MeasureTakesUnits) {
  const Measure measure =
      parse_spec("benchmark: demo\nmeasure: {cache: Warm, precision: 0.5 %, timeout: 2min, budget: 250ms, seed: 7}",
                 "s", {"measure.seed=9"})
          .measure;
  EXPECT_EQ(measure.cache, Cache::warm);
  EXPECT_DOUBLE_EQ(measure.precision, 0.005);
  EXPECT_DOUBLE_EQ(measure.timeout, 120);
  EXPECT_DOUBLE_EQ(measure.budget, 0.25);
  EXPECT_EQ(measure.seed, 9U);
}

void expect_errors(const std::string& start, const std::vector<std::pair<std::string, const char*>>& cases) {
  for (const auto& one : cases) {
    EXPECT_THAT(error_of([&] { plan_of(start + one.first); }), AllOf(StartsWith("s.yaml:"), HasSubstr(one.second)))
        << one.first.substr(0, 80);
  }
}

TEST(Plan, AMistakenAxisIsNamedAtItsPlace) {
  expect_errors("benchmark: demo\nsweep:\n  ",
                {{"variant: tilde", ":3:12: unknown demo variant `tilde`; did you mean `tiled`?"},
                 {"variant: plain, tiled", "need brackets"},
                 {"dtype: f16", "unknown dtype `f16`"},
                 {"rows: 0", ":3:9: `rows` must be at least 1, not 0"},
                 {"rows: 7 / 2", "whole number, not 3.5"},
                 {"rows: 2 * colz", ":3:13: unknown name `colz`; did you mean `cols`?"},
                 {"rows: cols\n  cols: rows", "depends on itself"},
                 {"rows: sms", "`sms` may stand in `grid` only"},
                 {"rows: grid", "known only on the device"},
                 {"tile: 24", "one of 16, 32, not 24"},
                 {"block: 32,64", "a comma is ambiguous"},
                 {"block: 0x8", "at least 1"},
                 {"block: 1x2x3x4", "at most three"},
                 {"block: [[32, 8]]", "no list within a list"},
                 {"rows:\n  cols: 2", ":3:3: `rows` has no values"},
                 {"rows: {from: 8, to: 4}", "counts up"},
                 {"rows: {from: 1, to: 4, times: 1}", "above 1"},
                 {"rows: {from: 1, too: 4}", "did you mean `to`?"},
                 {"rows: [1, 2]\n  cols: [1, 2, 3]\n  zip: [rows, cols]", "equally long"},
                 {"rows: 1\n  zip: [rows, cols]", "`cols` is no axis"},
                 {"where: rows", "must compare"},
                 {"where: dtype == 'f23'", "unknown dtype `f23`"},
                 {"where: dtype != tiled", "unknown dtype `tiled`; choose from f32, f64"},
                 {"where: blok.x > 1", "did you mean `block.x`?"},
                 {"rows: {from: 1, to: 1e12}", "more than 10 million"},
                 {"rows: {from: 1, to: 5000}\n  cols: {from: 1, to: 5000}", "more than 2 million cases"}});
}

TEST(Plan, YamlThatMeansSomethingElseIsRefusedWithTheCause) {
  std::string bomb = "name:\n- &a0 [x, x, x, x, x, x, x, x, x, x]\n";
  for (int i = 1; i < 9; ++i) {
    bomb += "- &a" + std::to_string(i) + " [";
    for (int j = 0; j < 10; ++j) bomb += "*a" + std::to_string(i - 1) + ",";
    bomb += "]\n";
  }
  expect_errors("benchmark: demo\n",
                {{"sweeps: {}", ":2:1: unknown key `sweeps` (axes go under `sweep`); did you mean `sweep`?"},
                 {"Benchmark: demo", ":2:1: `Benchmark` is given twice"},
                 {"sweep:\n\trows: 1", "indented with a tab"},
                 {"sweep: {rows:1024}", "space after its colon"},
                 {"sweep:\n  rows:1024", "space after each colon"},
                 {"sweep: {rows: [1,024]}", "write thousands as"},
                 {"sweep: {rows: [16,384, 32,768]}", "write thousands as"},
                 {"sweep:\n  rows:\n  - 1\n    - 2", "indented too far"},
                 {"sweep: {rows: [min(cols, 4)]}", "put quotes round"},
                 {"where: !(rows == 1)", "write `not`"},
                 {"where: \"tiled\" == variant", "quoted as a whole"},
                 {"name: \"open\nsweep: {rows: 1}\n", ":2:7: a quote is never closed"},
                 {"sweep:\n  \u00a0rows: 1", "no-break space"},
                 {"name:\u00a0a\nwhere: rows > 1", "no-break space"},
                 {"where: rows\u00a0> 1", ":2:12: this line has a no-break space"},
                 {"```\n", "Markdown fence"},
                 {"---\nbenchmark: pick", ":3:1: this lies outside the spec"},
                 {"name: &a [1, *a]", "inside the value"},
                 {bomb, "at most 100000 nodes"},
                 {"name: " + std::string(40, '[') + std::string(40, ']'), "at most 32 levels"},
                 {"plugins: nowhere", "there is no nowhere"},
                 {"plugins: " + std::string(300, 'a'), "File name too long"},
                 {"measure: {precision: 1}", "as a percentage"},
                 {"measure: {seed: -1}", "cannot be negative"},
                 {"measure: {timeout: 0s}", "above zero"},
                 {"measure: {timeout: 5 days}", "unknown unit"},
                 {"measure: {cash: cold}", "did you mean `cache`?"}});
  expect_errors("", {{"", "the spec is empty"},
                     {",", "outside the spec"},
                     {"{benchmark: demo},", "outside the spec"},
                     {"  name: a\nbenchmark: demo", "outside the spec"},
                     {"name: a", "no `benchmark`"},
                     {"benchmark: deno", "did you mean `demo`?"}});
}

// yaml-cpp takes such a CR for a line's end from version 0.8 on.
TEST(Plan, ALineThatEndsInCrAloneIsReadAsALineOrRefusedWithTheCause) {
  for (std::string spec : {"benchmark: demo\nsweep:\r  rows: [1, 2, 3]\r",
                           "benchmark: demo\nsweep: {rows: [1, 2, 3]}\nname: a\rwhere: rows > 1"}) {
    std::optional<size_t> cases;
    const std::string error = error_of([&] { cases = plan_of(spec).cases.size(); });
    std::ranges::replace(spec, '\r', '\n');
    if (cases) {
      EXPECT_EQ(*cases, plan_of(spec).cases.size());
    } else {
      EXPECT_THAT(error, HasSubstr("CR alone"));
    }
  }
}

TEST(StoredSpec, OpensWithAListThatANewSpecCannotHave) {
  const Spec stored =
      parse_stored_spec({.spec_file = "old.yaml", .spec_text = "benchmark: copy\nsweep: {n: [16,384, 32,768]}"});
  EXPECT_EQ(stored.sweeps.at(0).axes.at(0).items.size(), 4);
}

}  // namespace
}  // namespace warpsweep::test
