// The commands, as far as they go without a device.
#include "model/json.hpp"
#include "model/manifest.hpp"
#include "support/program.hpp"
#include "system/files.hpp"

namespace warpsweep::test {
namespace {

class Commands : public ProgramTest {
 protected:
  // Plans three cases, and stores records for the first two as a finished worker would.
  void make_run(Status second) {
    const Result planned = warpsweep({"check", spec("benchmark: transpose\nsweep: {variant: [tiled, padded, tuned]}"),
                                      "--out", "run", "--format", "jsonl", "--device", "emulator"});
    Record slow = timed_record("", 2e-3);
    Record fast = timed_record("", 1e-3);
    slow.which = from_json_text<Case>(lines_of(planned.out).at(0));
    fast.which = from_json_text<Case>(lines_of(planned.out).at(1));
    for (Record* record : {&slow, &fast}) {
      record->device.kind = DeviceKind::emulator;
      record->plugin_hash = from_json_text<Manifest>(read_file(scratch.path() / "run/plan.json")).plugins.at(0).hash;
    }
    if (second != Status::ok) fast.outcome = {.status = second, .message = "it broke"};
    scratch.write("run/records/a.jsonl", to_json_text(slow) + "\n" + to_json_text(fast) + "\n");
  }
};

TEST_F(Commands, ListShowsBenchmarksAndThenTheirDetails) {
  EXPECT_THAT(warpsweep({"list"}).out,
              AllOf(HasSubstr("memory.access"), HasSubstr("offset(offset)"), HasSubstr("swizzled")));
  const Result details = warpsweep({"list", "Transpose"});
  EXPECT_EQ(details.status, 0);
  EXPECT_THAT(details.out, AllOf(HasSubstr("f32, f64"), HasSubstr("covering grid, block 32x8"), HasSubstr("GPU only")));
  expect_refusal({"list", "transpos"}, "did you mean `transpose`?");
}

TEST_F(Commands, EveryShippedExperimentPlans) {
  size_t count = 0;
  for (const auto& file : std::filesystem::directory_iterator(installed("share/warpsweep/experiments"))) {
    if (file.is_directory()) continue;
    const Result result = warpsweep({"check", file.path()});
    EXPECT_EQ(result.status, 0) << result.err;
    ++count;
  }
  EXPECT_GE(count, 3U);
  EXPECT_THAT(warpsweep({"check", installed("share/warpsweep/experiments/launch_shapes.yaml")}).out,
              HasSubstr("48 cases"));
}

TEST_F(Commands, CheckPrintsEachCaseAsTheStartOfARecord) {
  const Result result = warpsweep({"check", spec("benchmark: transpose\nsweep: {variant: padded}"), "--set", "rows=1e4",
                                   "--set", "cols=rows", "--format", "jsonl"});
  EXPECT_EQ(result.out,
            R"({"format":2,"case":"20262a261fc82328","benchmark":"transpose","variant":"padded",)"
            R"("params":{"dtype":"f32","rows":10000,"cols":10000},"knobs":{},"launch":{"grid":"auto","block":"32x8"}})"
            "\n");
}

TEST_F(Commands, ASpecErrorStartsWithItsPlace) {
  EXPECT_THAT(warpsweep({"check", spec("benchmark: transpose\nsweep:\n  row: 5")}).err,
              StartsWith("spec.yaml:3:3: unknown axis `row`; did you mean `rows`?"));
  expect_refusal({"check", "missing.yaml"}, "cannot read missing.yaml: No such file");
  expect_refusal({"check", "blur.cu"}, "give the YAML spec");
  expect_refusal({"check", "."}, "Is a directory");
  expect_refusal({"check", "/dev/zero"}, "at most 1 MiB");
}

TEST_F(Commands, ASpecThatFiltersEveryCaseAwayExitsWithOne) {
  const Result result = warpsweep({"check", spec("benchmark: transpose\nwhere: rows < 0")});
  EXPECT_EQ(result.status, 1);
  EXPECT_THAT(result.err, HasSubstr("no case passes"));
}

TEST_F(Commands, CheckWarnsOfAClaimOrBaselineThatThePlanLacks) {
  const Result result = warpsweep({"check", spec("benchmark: transpose\nsweep: {variant: tiled}\nbaseline: ldg\n"
                                                 "expect: [time(tiled) < time(padded), time(tiled) < 1]")});
  EXPECT_THAT(lines_of(result.err),
              ElementsAre(HasSubstr("the baseline is not among"), HasSubstr("can never be judged: `padded`")));
}

TEST_F(Commands, CheckWarnsOfABlockThatIsTooLargeOrWasMeantAsAShape) {
  const auto said_of = [&](const std::string& block) {
    const Result result =
        warpsweep({"check", spec("benchmark: transpose\nsweep: {variant: copy, block: " + block + "}")});
    EXPECT_EQ(result.status, 0) << block;
    return result.err;
  };
  EXPECT_THAT(said_of("[32x32, 64x32]"), HasSubstr("cases with 64x32 will be skipped"));
  EXPECT_THAT(said_of("[32, 8]"), HasSubstr("write `block: 32x8`"));
  EXPECT_THAT(said_of("[32, 32]"), HasSubstr("write `block: 32x32`"));
  for (const char* block : {"[8, 32]", "[256, 128]", "[32x8, 8]", "1024"}) EXPECT_EQ(said_of(block), "") << block;
  expect_refusal({"check", spec("benchmark: transpose\nwhere: dtype != tiled")}, "unknown dtype `tiled`");
}

TEST_F(Commands, APathMayStartAtTheHomeFolder) {
  variables["HOME"] = scratch.path() / "home";
  create_directories(scratch.path() / "home");
  create_directory_symlink(test_plugin("test-plugins"), scratch.path() / "home/mine");
  scratch.write("specs/s.yaml", "plugins: ~/mine\nbenchmark: faults");
  EXPECT_EQ(warpsweep({"check", "specs/s.yaml", "--device", "emulator", "--out=~/run"}).status, 0);
  EXPECT_TRUE(exists(scratch.path() / "home/run/plan.json"));
}

TEST_F(Commands, TheCommandLineIsStrict) {
  const std::string file = spec("benchmark: transpose");
  expect_refusal({"chek", file}, "did you mean `check`?");
  expect_refusal({"check"}, "too few arguments");
  expect_refusal({"check", file, "extra"}, "unexpected `extra`");
  expect_refusal({"check", file, "--form", "jsonl"}, "did you mean `--format`?");
  expect_refusal({"check", file, "--format", "xml"}, "choose from table, jsonl");
  expect_refusal({"check", file, "--out", "--force"}, "--out needs a value");
  expect_refusal({"check", file, "--out", "a", "--out", "b"}, "given twice");
  expect_refusal({"check", file, "--plugins", "nowhere"}, "no such folder");
  expect_refusal({"run", file, "--device=-1"}, "--device does not take `-1`");
  expect_refusal({"run", file, "--shard", "4/4"}, "from 0 to 3");
  expect_refusal({"run", file, "--retry", "faild"}, "did you mean `failed`?");
  expect_refusal({"run", file, "--retry", "failed"}, "goes with a run's folder");
  expect_refusal({"status", file}, "is not a run");
  EXPECT_THAT(warpsweep({"run", "--help"}).out, HasSubstr("--retry"));
}

TEST_F(Commands, AnOutFolderThatHoldsAnythingIsLeftAlone) {
  scratch.write("mine/notes.txt", "keep");
  expect_refusal({"run", spec("benchmark: transpose"), "--out", "mine"}, "new or empty folder");
  EXPECT_EQ(read_file(scratch.path() / "mine/notes.txt"), "keep");
  make_run(Status::ok);
  expect_refusal({"run", "spec.yaml", "--out", "run"}, "already holds a run");
  expect_refusal({"run", "run", "--set", "rows=5"}, "frozen");
  expect_refusal({"report", "run", "-o", "run/records/a.jsonl"}, "part of a run");
  EXPECT_EQ(record_lines().size(), 2U);
}

TEST_F(Commands, AGpuThatIsNotThereMakesNoFolder) {
  expect_refusal({"run", spec("benchmark: transpose"), "--device", "99"}, "GPU");
  EXPECT_FALSE(exists(scratch.path() / "results"));
}

TEST_F(Commands, ReportRanksAndExportsAStoredRun) {
  make_run(Status::ok);
  const Result table = warpsweep({"report", "run"});
  EXPECT_EQ(table.status, 0);
  EXPECT_THAT(table.out, AllOf(HasSubstr("best: padded block=32x8, 1.000 ms"), HasSubstr("2.00x"),
                               HasSubstr("3 cases: 2 ok, 1 missing")));
  EXPECT_EQ(lines_of(warpsweep({"report", "run", "--format", "jsonl"}).out), record_lines());
  EXPECT_EQ(warpsweep({"report", "run", "run", "-o", "both.csv"}).out, "");
  EXPECT_THAT(lines_of(read_file(scratch.path() / "both.csv")),
              AllOf(::testing::SizeIs(5), Contains(HasSubstr(",padded,f32,4096,4096,auto,32x8,"))));
  expect_refusal({"report", "run", "-o", "r.json"}, "no format goes by .json");
  expect_refusal({"report", "run", "-o", "/dev/full"}, "No space left");
}

TEST_F(Commands, StatusNamesTheFaultsAndWhatToDoNext) {
  make_run(Status::timeout);
  const Result result = warpsweep({"status", "run"});
  EXPECT_EQ(result.status, 1);
  EXPECT_THAT(result.out, AllOf(HasSubstr("3 cases: 1 ok, 1 timeout, 1 missing"), HasSubstr("it broke"),
                                HasSubstr("warpsweep run run --retry timeout")));
}

TEST_F(Commands, NewWritesAShortPluginAndNeverOverwrites) {
  const Result result = warpsweep({"new", "my work/my-blur/"});
  EXPECT_THAT(result.out, AllOf(StartsWith("cd 'my work/my-blur'\n"), HasSubstr("warpsweep run my-blur.yaml")));
  const std::string source = read_file(scratch.path() / "my work/my-blur/my-blur.cu");
  EXPECT_THAT(source, HasSubstr("s.name(\"my-blur\""));
  EXPECT_LE(lines_of(source).size(), 40U);
  expect_refusal({"new", "my work/my-blur"}, "is in the way");
  expect_refusal({"new", "blur.cu"}, "use letters, digits");
  expect_refusal({"new", "all"}, "choose another name");
}

TEST_F(Commands, RivalsThatCannotBeRankedTogetherAreNamed) {
  EXPECT_THAT(warpsweep({"check", spec("sweep: [{benchmark: transpose}, {benchmark: rival}]")}).err, IsEmpty());
  variables["BARE_MODE"] = "races";
  EXPECT_THAT(warpsweep({"check", spec("sweep: [{benchmark: transpose}, {benchmark: bare}]"), "--plugins",
                         test_plugin("odd-plugins/bare.so")})
                  .err,
              HasSubstr("`bare` (size) and `transpose` (cols, dtype, rows) differ"));
}

}  // namespace
}  // namespace warpsweep::test
