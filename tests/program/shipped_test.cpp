// The shipped benchmarks are right at awkward sizes, their checks are strict, and their experiments' claims hold.
#include <set>

#include "support/program.hpp"
#include "system/program.hpp"

namespace warpsweep::test {
namespace {

using Shipped = DeviceTest;

const std::string sizes = "[1, 2, 31, 33, 1025, 4099]";
const std::string every_shape = "[uniform, sorted, reversed, equal, few_unique, zipf, organ_pipe]";

TEST_P(Shipped, EveryTransposeIsRight) {
  expect_right(R"(benchmark: transpose
sweep:
  dtype: [f32, f64]
  rows: [1, 2, 31, 33, 1, 1025, 130, 128, 5, 33]
  cols: [1, 2, 33, 31, 1025, 3, 67, 70, 1025, 65]
  zip: [rows, cols]
  block: [32x8, 32x5, 48x2])",
               {"must be 32 threads wide", "cuBLAS is not available"});
}

// The rows start at many places in a run of 16 bytes, on both sides, and the last run is whole or not.
TEST_P(Shipped, EveryTransposeOfSmallElementsIsRight) {
  expect_right(R"(benchmark: transpose
sweep:
- {dtype: &types [u8, f16], rows: [3, 67], cols: [5, 130]}
- {dtype: *types, variant: tuned, rows: [33, 34, 64, 255, 288, 515], cols: [33, 128, 129, 130, 259]})",
               {"cuBLAS transposes only"});
}

TEST_P(Shipped, EveryVectorAddIsRight) {
  expect_right("benchmark: memory.access\nsweep: {dtype: [f32, f64], n: " + sizes +
               ", offset: [0, 1, 5000], block: [33, 256, 8x4x2]}");
}

TEST_P(Shipped, EveryOtherMemoryBenchmarkIsRight) {
  expect_right("sweep:\n- {benchmark: memory.banks, n: &n " + sizes +
                   R"(, dtype: [f32, f64], stride: [0, 33], reads: 3, block: [33, 256]}
- {benchmark: memory.intensity, n: *n, flops: [1, 2, 7], block: [33, 256], grid: [auto, 3]}
- {benchmark: memory.latency, bytes: *n, loads: 101}
- {benchmark: memory.reuse, n: [1, 2, 31, 33, 65], tile: [8, 16, 32], block: [32x8, 5x7]}
- {benchmark: memory.reuse, variant: tuned, n: [4, 64, 68, 129, 132]})",
               {"cuBLAS is not available"});
}

TEST_P(Shipped, EveryReductionIsRight) {
  expect_right(
      "sweep:\n- {benchmark: reduction.sum, n: &n " + sizes + R"(, dtype: [f32, f64, u32], block: [2, 48, 8x8, 256]}
- {benchmark: reduction.sum, variant: tuned, n: [20001, 150001], dtype: [f32, f64]}
- {benchmark: reduction.sum, variant: tuned, n: 1100001, dtype: f64}
- {benchmark: reduction.divergence, n: *n, paths: [1, 3, 32], steps: 9, block: [33, 256]})",
      {"must be a power of two", "must be whole warps"});
}

TEST_P(Shipped, EveryStreamsBenchmarkIsRight) {
  expect_right("sweep:\n- {benchmark: streams.transfer, bytes: &n " + sizes + R"(, direction: [h2d, d2h, both]}
- {benchmark: streams.pipeline, n: *n, work: 3, streams: [1, 3], chunks: [1, 7], block: [33, 256]}
- {benchmark: streams.pipeline, variant: tuned, n: 140001, work: 1}
- {benchmark: streams.host_overlap, n: *n, work: 3, block: [33, 256]})");
}

TEST_P(Shipped, EveryScanAndSelectIsRight) {
  expect_right("sweep:\n- {benchmark: quicksort.scan, n: &n " + sizes + R"(, block: &block [32, 48, 96, 16x16]}
- {benchmark: quicksort.select, n: *n, keep: [0, 0.5, 1], block: *block}
- {benchmark: quicksort.scan, variant: tuned, n: 300001}
- {benchmark: quicksort.select, variant: tuned, n: 70001})",
               {"must be whole warps"});
}

TEST_P(Shipped, EverySortIsRight) {
  expect_right("benchmark: quicksort.sort\nsweep:\n- {n: " + sizes + ", dtype: [u32, u64, f32], block: [64, 256]}\n" +
               "- {n: [1, 1000], keys: " + every_shape + "}");
}

// With four ways a level, these sizes take one level, two and three.
TEST_P(Shipped, TheTunedSortIsRightThroughItsLevels) {
  expect_right("benchmark: quicksort.sort\nsweep:\n- {variant: tuned, n: 20001, ways: 4, keys: " + every_shape + "}\n" +
               "- {variant: tuned, n: 65537, ways: 4}\n- {variant: tuned, n: [8193, 20001], dtype: [u64, f32], keys: "
               "[uniform, few_unique]}");
}

TEST_P(Shipped, EverySortOfPairsIsRight) {
  expect_right("benchmark: quicksort.sort_pairs\nsweep:\n- {n: " + sizes + "}\n- {n: 1000, keys: " + every_shape +
               "}\n- {variant: tuned, n: [8193, 20001], ways: [4, 256], keys: [uniform, few_unique, zipf, equal]}\n"
               "- {variant: tuned, n: 65537, ways: 4}");
}

TEST_P(Shipped, ALargerGridThanNeededIsStillRight) {
  expect_right(R"(sweep:
- {benchmark: memory.access, n: 1000, grid: &grid [7, 5x3, 2*sms]}
- {benchmark: memory.banks, n: 1000, reads: 1, grid: *grid}
- {benchmark: reduction.sum, n: [100, 1000], grid: *grid}
- {benchmark: quicksort.select, n: 1000, grid: *grid}
- {benchmark: quicksort.sort, variant: flag_scan_scatter, n: 100, grid: *grid})");
}

WARPSWEEP_ON_EVERY_DEVICE(Shipped);

using ShippedEmulated = DeviceTest;

TEST_P(ShippedEmulated, OnlyVariantsThatNeedCublasTheClockOrDeviceLaunchesAreGpuOnly) {
  warpsweep({"run", installed("share/warpsweep/tests/data/every_variant.yaml"), "--device", "emulator", "--out", "run",
             "--set", "n=33"});
  std::set<std::string> gpu_only;
  for (const Record& record : records()) {
    const bool needs_clock = record.task == "memory.latency";
    if (record.outcome.status != Status::ok) gpu_only.insert(needs_clock ? record.task : record.which.variant);
  }
  EXPECT_THAT(gpu_only, ElementsAre("cublas", "memory.latency", "recursive"));
}

TEST_P(ShippedEmulated, EveryExperimentRunsAndEveryClaimThatNeedsNoGpuHolds) {
  size_t judged = 0;
  for (const auto& file : std::filesystem::directory_iterator(installed("share/warpsweep/experiments"))) {
    if (file.is_directory()) continue;
    const Result result = warpsweep({"run", file.path(), "--device", "emulator"});
    EXPECT_EQ(result.status, file.path().stem() == "latency" ? 1 : 0) << result.out;
    EXPECT_THAT(result.out, Not(HasSubstr("too large")));
    for (const std::string& line : lines_of(result.out)) {
      judged += line.starts_with("  holds") ? 1 : 0;
      if (!line.starts_with("  not judged")) continue;
      EXPECT_THAT(line, ::testing::ContainsRegex("(time|bandwidth|peak_fraction|cycles_per_load)\\(")) << file.path();
    }
  }
  EXPECT_GT(judged, 25U);
}

TEST_P(ShippedEmulated, TilingsDrawnFromTheProductsSearchAreRight) {
  WARPSWEEP_NEED_NVCC();
  warpsweep({"run", installed("share/warpsweep/experiments/tuning/product.yaml"), "--device", "emulator", "--out",
             "run", "--set", "search.cases=8", "--set", "search.strategy=random", "--set",
             "search.minimize=bank_conflicts"});
  EXPECT_EQ(statuses(), Words(8, "tuned ok"));
}

TEST_P(ShippedEmulated, EachShippedTilingOfTheProductIsRightAtItsEdges) {
  expect_right("benchmark: each_tiling\nsweep: {n: [17, 20, 97, 132], tiling: [0, 1, 2, 3, 4, 5, 6, 7]}");
  EXPECT_EQ(records().size(), 32U);
}

// They reach sizes that the shipped variants take only for large problems.
TEST_P(ShippedEmulated, EachOtherTuningSpecIsRightInAllItsCases) {
  WARPSWEEP_NEED_NVCC();
  for (const std::string name : {"add", "scan", "sort", "sum", "transpose"}) {
    remove_all(scratch.path() / "run");
    warpsweep({"run", installed("share/warpsweep/experiments/tuning/" + name + ".yaml"), "--device", "emulator",
               "--out", "run"});
    EXPECT_THAT(statuses(), AllOf(::testing::SizeIs(::testing::Gt(3U)), ::testing::Each(::testing::EndsWith(" ok"))))
        << name;
  }
}

TEST_P(ShippedEmulated, EachCheckRejectsAKernelThatDoesNothingAndOneThatIsNearlyRight) {
  std::string sweeps;
  size_t benchmarks = 0;
  for (const std::string& line : lines_of(warpsweep({"list"}).out)) {
    const std::string name = line.substr(2, line.find_first_of(": ", 2) - 2);
    if (!line.starts_with("  ") || name.empty()) continue;
    sweeps += "- benchmark: spoiled." + name + "\n";
    ++benchmarks;
  }
  EXPECT_EQ(benchmarks, 15U);
  run("sweep:\n" + sweeps);
  const std::vector<Record> all = records();
  EXPECT_EQ(all.size(), 3 * benchmarks);
  for (const Record& record : all) {
    EXPECT_EQ(record.outcome.status, record.which.variant == "right" ? Status::ok : Status::wrong)
        << full_label(record.which);
    // The check must be what objects, and not one of the emulator's findings.
    if (record.which.variant != "right") {
      EXPECT_THAT(record.outcome.message, ::testing::ContainsRegex("^([0-9]+ of [0-9]+ elements .*)?output"))
          << full_label(record.which);
    }
  }
}

TEST_P(ShippedEmulated, PairsWithEqualKeysMayComeInAnyOrderButNoneMayBeLost) {
  run("benchmark: tied_pairs");
  EXPECT_THAT(statuses(), ElementsAre("swapped ok", "doubled wrong"));
}

TEST_P(ShippedEmulated, FlagScanScatterWorksTheTextbookExample) { expect_right("benchmark: textbook_select"); }

TEST_P(ShippedEmulated, TheTunedSortFinishesABucketThatOutgrowsItsBlock) {
  expect_right("benchmark: large_bucket\nsweep: {n: [2048, 2049, 5000, 8192]}");
}

TEST_P(ShippedEmulated, AFalseClaimExitsWithOneFromRunAndReportAndShowsItsNumbers) {
  const Result result =
      run("benchmark: transpose\nsweep: {variant: tiled, rows: 32, cols: 32}\nexpect: bank_conflicts(tiled) == 0");
  EXPECT_EQ(result.status, 1);
  EXPECT_THAT(result.out, AllOf(HasSubstr("fails       bank_conflicts(tiled) == 0"), HasSubstr("992 == 0"),
                                HasSubstr("1 claim: 1 fails")));
  const Result report = warpsweep({"report", "run"});
  EXPECT_EQ(report.status, 1);
  EXPECT_EQ(report.out, result.out);
  warpsweep({"check", "spec.yaml", "--out", "planned", "--device", "emulator"});
  EXPECT_THAT(warpsweep({"report", "planned"}).out, HasSubstr("not run yet"));
}

WARPSWEEP_ON_THE_EMULATOR(ShippedEmulated);

using ShippedLarge = DeviceTest;

TEST_P(ShippedLarge, OurSortsTakeEveryShapeOfKeys) {
  expect_right(
      "benchmark: quicksort.sort\nsweep:\n- {variant: [flag_scan_scatter, recursive, tuned], n: 2^22 + 1, keys: "
      "&keys " +
      every_shape + R"(}
- {variant: tuned, n: 2^28, keys: *keys}
- {variant: tuned, n: 2^22 + 1, dtype: [u64, f32], ways: [4, 256], keys: *keys}
- {variant: tuned, n: 2^29 + 1}
- {benchmark: quicksort.sort_pairs, n: [2^22 + 1, 2^26], keys: *keys})");
}

TEST_P(ShippedLarge, TheLargeTilesOfTheProductAndOfSmallElementsAreRight) {
  expect_right(R"(sweep:
- {benchmark: memory.reuse, variant: tuned, n: [512, 601, 620, 1121, 1156, 1157, 2049, 2052, 2177, 2300, 2433, 3000, 4095, 4096]}
- {benchmark: transpose, variant: tuned, dtype: [f16, u8], rows: [10000, 10001], cols: [10000, 10001]})");
}

TEST_P(ShippedLarge, MoreThanTwoToThe31ElementsAreRight) {
  expect_right(R"(sweep:
- {benchmark: memory.access, n: 2^31 + 1025}
- {benchmark: memory.access, n: 2^28, dtype: f64}
- {benchmark: transpose, rows: 46401, cols: 46403}
- {benchmark: reduction.sum, n: 2^31 + 1025})",
               {"not enough device memory", "cuBLAS is not available"});
  for (const Record& record : records()) {
    if (record.outcome.status == Status::skipped) GTEST_SKIP() << record.outcome.message;
  }
}

TEST_P(ShippedLarge, AMatrixThatNeedsMoreThan65535BlocksInYIsRightOrSkipped) {
  expect_right("benchmark: transpose\nsweep: {rows: [2^22, 3], cols: [3, 2^22], zip: [rows, cols]}",
               {"above the limit of 65535 in y", "cuBLAS is not available"});
}

TEST_P(ShippedLarge, APipelineHasATimelineAndIsMeasuredAgainstTheLink) {
  run("benchmark: streams.pipeline\nsweep: {variant: depth_first, n: 2^22, streams: 2, chunks: 2}");
  const Record record = records().at(0);
  std::vector<std::string> operations;
  for (const Operation& operation : record.outcome.timeline) {
    operations.push_back(std::to_string(operation.stream) + " " + operation.label);
    EXPECT_LT(operation.start, operation.end);
  }
  EXPECT_THAT(operations, ElementsAre("1 copy to device", "1 compute", "1 copy to host", "2 copy to device",
                                      "2 compute", "2 copy to host"));
  if (const std::optional<double> fraction = record.outcome.metric("peak_fraction")) {
    EXPECT_LT(*record.outcome.metric("bandwidth") / *fraction, record.device.peak_bandwidth);
  }
}

WARPSWEEP_ON_A_GPU(ShippedLarge);

}  // namespace
}  // namespace warpsweep::test
