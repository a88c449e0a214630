// Where a described problem's inputs and answers come from: `cpu`, `setup`, `values`, and files that a parameter
// chooses.
#include <fmt/format.h>

#include "data/array.hpp"
#include "model/text.hpp"
#include "support/verdicts.hpp"

namespace warpsweep::test {
namespace {

class Contents : public VerdictTest {
 protected:
  template <class T>
  void save(const std::string& file, const std::string& type, const std::vector<T>& numbers) {
    const std::string bytes(reinterpret_cast<const char*>(numbers.data()), numbers.size() * sizeof(T));
    scratch.write(file, safetensors_header({find_element_type(type), {numbers.size()}, bytes}) + bytes);
  }

  // Row i has i % 3 + 1 entries.
  void save_matrix(const std::string& name, int rows, float value) {
    std::vector<int> starts{0}, columns;
    for (int row = 0; row < rows; ++row) {
      for (int entry = 0; entry <= row % 3; ++entry) columns.push_back((row + 2 * entry) % rows);
      starts.push_back(static_cast<int>(columns.size()));
    }
    save(name + "/starts.safetensors", "i32", starts);
    save(name + "/columns.safetensors", "i32", columns);
    save(name + "/values.safetensors", "f32", std::vector(columns.size(), value));
  }
};
WARPSWEEP_ON_EVERY_DEVICE(Contents);

const std::string sparse_source = R"(
#include <cstdio>
#include <cstdlib>
#include <random>
#include <unistd.h>
__host__ __device__ inline float row_sum(const int* starts, const int* columns, const float* values, const float* x, int row) {
  float sum = 0;
  for (int at = starts[row]; at < starts[row + 1]; ++at) sum += values[at] * x[columns[at]];
  return sum;
}
__global__ void product(const int* starts, const int* columns, const float* values, const float* x, float* y, int rows) {
  const int row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row < rows) y[row] = row_sum(starts, columns, values, x, row);
}
void make_matrix(int* starts, int* columns, int rows) {
  std::random_device unrepeatable;
  for (int row = 0; row <= rows; ++row) starts[row] = 3 * row;
  for (int at = 0; at < 3 * rows; ++at) columns[at] = unrepeatable() % rows;
}
void log_call() { FILE* file = fopen("calls", "a"); fputc('x', file); fclose(file); })";

const std::string sparse_variants = R"yaml(
    x: {input: f32, size: rows}
    y: {output: f32, size: rows}
  variants:
    first: {call: "product(starts, columns, values, x, y, rows)", threads: rows}
    short: {call: "product(starts, columns, values, x, y, rows - 1)", threads: rows}
    plain: {cpu: "for (int row = 0; row < rows; ++row) y[row] = row_sum(starts, columns, values, x, row)"})yaml";

TEST_P(Contents, AParameterChoosesTheFilesAndOnlyItsOwnFilesMakeAProblem) {
  scratch.write("k.cu", sparse_source);
  for (const auto& [name, rows] : {std::pair{"web-Google", 50}, {"1138_bus", 300}, {"cage", 7}})
    save_matrix(name, rows, 2);
  const std::string benchmark = R"yaml(
  params: {matrix: cage}
  buffers:
    starts: {input: "{matrix}/starts.safetensors"}
    columns: {input: "{matrix}/columns.safetensors"}
    values: {file: "{matrix}/values.safetensors"})yaml" +
                                sparse_variants + R"yaml(
let: {rows: starts.size - 1}
sweep: {matrix: [web-Google, 1138_bus, cage]})yaml";
  EXPECT_THAT(verdicts(benchmark),
              ElementsAre("first ok", "short wrong", "first ok", "short wrong", "first ok", "short wrong"));
  EXPECT_EQ(records().at(2).outcome.grid, Dim3{2});
  const uint64_t id = records().at(4).which.id;
  verdicts(benchmark, {"--set", "matrix=cage"});
  EXPECT_EQ(records().at(0).which.id, id);
  save_matrix("cage", 7, 3);
  verdicts(benchmark, {"--set", "matrix=cage"});
  EXPECT_NE(records().at(0).which.id, id);
  expect_refusal({"check", "spec.yaml", "--set", "matrix=[cage,gage]"}, "cannot read gage/columns.safetensors");
}

TEST_P(Contents, SetupFillsInputsOnceThoughItsNumbersAreUnrepeatable) {
  scratch.write("k.cu", sparse_source);
  variables["WARPSWEEP_CACHE_DIR"] = scratch.path() / "cache";
  EXPECT_THAT(verdicts(R"yaml(
  params: {rows: 100}
  setup: {cpu: "log_call(); make_matrix(starts, columns, rows)"}
  buffers:
    starts: {input: i32, size: rows + 1}
    columns: {input: i32, shape: [rows, 3]}
    values: {input: f32, size: columns.size})yaml" +
                       sparse_variants + R"yaml(
    last: {call: "product(starts, columns, values, x, y, rows)", threads: rows}
measure: {audit: false})yaml"),
              ElementsAre("first ok", "short wrong", "last ok"));
  EXPECT_EQ(read_file(scratch.path() / "calls"), "x");
}

TEST_P(Contents, ASlowReferenceShowsProgressOutlastsTheTimeoutAndRunsOnce) {
  scratch.write("k.cu", sparse_source + "__global__ void count(int* y) { y[blockIdx.x] = blockIdx.x + 1; }");
  variables["WARPSWEEP_CACHE_DIR"] = scratch.path() / "cache";
  const Result result = warpsweep({"run", "--out", "run", "--device", GetParam(), spec_for(R"yaml(
  buffers: {y: {output: i32, size: 1000}}
  variants:
    slow: {cpu: "log_call(); for (int i = 0; i < 1000; ++i) usleep(3500), y[i] = i + 1"}
    crashes: {host: "if (y) abort()"}
    right: {call: count(y), grid: 1000, block: 1}
measure: {timeout: 3})yaml")});
  EXPECT_THAT(statuses(), ElementsAre("crashes failed", "right ok"));
  EXPECT_THAT(result.err, ::testing::ContainsRegex(
                              "the reference `slow` of k has run for 2 s on the CPU, with about [0-9]+% written"));
  EXPECT_EQ(read_file(scratch.path() / "calls"), "x");
}

TEST_P(Contents, AReferenceThatOverrunsABufferIsNamed) {
  scratch.write("k.cu", "__global__ void k(int* y) { y[threadIdx.x] = 1; }");
  EXPECT_THAT(verdicts(R"yaml(
  buffers: {y: {output: i32, size: 32}}
  variants: {k: {call: k(y), grid: 1, block: 32}, long: {cpu: "std::fill(y, y + 64, 1)"}})yaml"),
              ElementsAre("k failed"));
  EXPECT_THAT(message_of("k"), HasSubstr("`cpu` writes past the end of `y`, which has 32 elements"));
}

TEST_P(Contents, AParameterThatIsAlsoAMacroCanBeSet) {
  scratch.write("k.cu", "__global__ void k(int* y) { y[threadIdx.x] = BINS; }");
  EXPECT_THAT(verdicts(R"yaml(
  params: {BINS: 256}
  buffers: {y: {output: i32, size: BINS, expect: BINS}}
  variants: {k: {call: k(y), grid: 1, block: BINS}}
sweep: {define: {BINS: BINS}}
emulator: {BINS: 32})yaml",
                       {"--set", "BINS=64"}),
              ElementsAre("k ok"));
  EXPECT_EQ(outcome_of("k").block, Dim3{64});
}

TEST_P(Contents, ValuesAndNormalGiveWhatTheyName) {
  scratch.write("k.cu", R"(
__global__ void moments(const int* bins, const int* doubled, const float* x, double* y, int n) {
  y[0] = y[1] = y[2] = y[3] = 0;
  for (int i = 0; i < n; ++i) y[0] += x[i] / n, y[1] += x[i] * x[i] / n, y[2] += fabs(x[i]) > 2, y[3] += bins[i] + doubled[i];
})");
  EXPECT_THAT(verdicts(R"yaml(
  params: {rows: 100, columns: 70}
  buffers:
    bins: {input: i32, shape: [rows, columns], values: "i % 7"}
    doubled: {input: i32, size: x.size, values: "2 * bins[i]"}
    x: {input: f32, shape: [rows, columns], random: normal}
    halves: {input: f32, size: 9, values: "bins[i] % 2 / 2.0"}
    y: {output: f64, size: 4, check: "abs(y[0]) < 0.05 && abs(y[1] - 1) < 0.07 && abs(y[2] - 318) < 70 && y[3] == 63000 && halves[3] == 0.5"}
  variants: {k: {call: "moments(bins, doubled, x, y, x.size)", grid: 1, block: 1}})yaml"),
              ElementsAre("k ok"));
}

TEST_P(Contents, ContentsThatMakeNoSenseAreRefused) {
  scratch.write("k.cu", "__global__ void k(const int* x, int* y) { *y = *x; }");
  const auto expect_mistake = [&](const std::string& x, const std::string& message, const std::string& more = "") {
    expect_refusal({"check", spec_for(fmt::format(
                                 "\n  buffers:\n    x: {{input: i32, {}}}\n    y: {{output: i32, size: 1, expect: "
                                 "\"x[0]\"}}\n  variants: {{k: \"k(x, y)\"}}\n{}",
                                 x, more))},
                   message);
  };
  expect_mistake("size: 1, random: normal", "`random: normal` is for reals");
  expect_mistake("size: 1, shape: [1]", "`size` or `shape`, not both");
  expect_mistake("size: 1, values: i, fill: 1", "only one of `random`, `fill`, `values` and `file`");
  expect_mistake("size: 1, values: \"x[0]\"", "`values` cannot read `x`");
  expect_mistake("size: 1, values: j", "`values` does not compile");
  expect_mistake("file: \"{name}.npy\"", "`name` is no parameter");
  expect_mistake("size: 1", "`setup` fills inputs and inouts, and `y` is neither", "  setup: {cpu: \"*y = *x\"}");
  expect_mistake("size: 1", "`setup` does not compile", "  setup: {cpu: \"*x = z\"}");
}

}  // namespace
}  // namespace warpsweep::test
