// From a paused launch to a spec, with no GPU: the program is a stand-in, and its launch is replayed on the emulator.
#include "capture/examining.hpp"

#include <fmt/format.h>

#include <cmath>
#include <cstring>
#include <numeric>

#include "build/builder.hpp"
#include "build/source.hpp"
#include "capture/stored_program.hpp"
#include "data/array.hpp"
#include "emulator/emulator_device.hpp"
#include "model/text.hpp"
#include "support/program.hpp"

namespace warpsweep::test {
namespace {

using capture::Range;

template <class Item>
std::string bytes_of(const Item& item) {
  return {reinterpret_cast<const char*>(&item), sizeof item};
}

// Its own launch is the test's `on_launch`, which works the answer out on the host.
class StandInProgram final : public capture::PausedProgram {
 public:
  uint64_t allocate(uint64_t bytes, uint64_t gap = 2 << 20) {
    const uint64_t address = std::exchange(next_, next_ + (bytes + 511) / 512 * 512 + gap);
    memory[address] = std::string(bytes, '\x33');
    return address;
  }

  template <class Item>
  Item* at(uint64_t address) {
    auto& [start, bytes] = *std::prev(memory.upper_bound(address));
    return reinterpret_cast<Item*>(&bytes[address - start]);
  }

  template <class Make>
  uint64_t fill(uint64_t address, int count, const Make& make) {
    for (int i = 0; i < count; ++i) at<decltype(make(0))>(address)[i] = make(i);
    return address;
  }

  template <class Make>
  uint64_t array(int count, const Make& make) {
    return fill(allocate(static_cast<size_t>(count) * sizeof make(0)), count, make);
  }

  std::string_view read(const Range& range) override {
    last_read_.assign(range.bytes(), '\0');
    for (const auto& [start, bytes] : memory) {
      if (const Range part = range.within({start, start + bytes.size()}); !part.empty())
        bytes.copy(&last_read_[part.begin - range.begin], part.bytes(), part.begin - start);
    }
    return last_read_;
  }
  Range variable(const std::string& symbol) override {
    const uint64_t address = variables[symbol];
    return {address, address == 0 ? 0 : address + memory.at(address).size()};
  }
  void launch() override { on_launch(); }

  std::map<uint64_t, std::string> memory;
  std::map<std::string, uint64_t> variables;
  std::function<void()> on_launch;

 private:
  uint64_t next_ = 0x6a1000000000;
  std::string last_read_;
};

float wave(int i) { return std::sin(static_cast<float>(i)) + 0.1F; }

class Examining : public DeviceTest {
 protected:
  void SetUp() override { WARPSWEEP_NEED_NVCC(); }

  // Builds the source, whose one kernel the program is about to launch. Without `has_source`, only its symbol is known.
  void pause(const std::string& code, KernelLaunch launch, bool has_source = true) {
    setenv("WARPSWEEP_CACHE_DIR", (scratch.path() / ".cache").c_str(), 1);
    Source source = gather_source("", {scratch.write("cap/k.cu", code), {"k.cu"}}, {});
    const auto build = [&] { return Builder().get(cubin_recipe(std::make_shared<Source>(source), "")); };
    const Build plain = build();
    ASSERT_EQ(plain.status, Status::ok) << plain.message;
    paused = {ObjectFile(plain.binary).kernels().at(0).name, {plain.binary, plain.ptx, "k.cu"}, std::move(launch)};
    for (const auto& [start, bytes] : program.memory) {
      if (std::ranges::none_of(program.variables, [&start = start](const auto& one) { return one.second == start; }))
        paused.allocations.push_back({{start, start + bytes.size()}});
    }
    source.flags.emplace_back("-G");
    signature.emplace(paused, has_source ? build().binary : "");
  }

  std::string capture(capture::PausedProgram& from) {
    const std::string text =
        capture::examine(paused, *signature, from, {"A test", "k.cu"}, scratch.path() / "cap", open_emulator).spec;
    scratch.write("cap/spec.yaml", text);
    return text;
  }
  std::string capture() { return capture(program); }

  // Of the build of the source, after `from` has been changed to `to` there.
  std::string verdict(const std::string& from = "", const std::string& to = "", const Words& more = {}) {
    const std::string code = read_file(scratch.path() / "cap/k.cu");
    scratch.write("cap/k.cu", std::string(code).replace(code.find(from), from.size(), to));
    remove_all(scratch.path() / "run");
    Words words{"run", "cap/spec.yaml", "--out", "run", "--device", "emulator", "--set", "variant=[program, rebuilt]"};
    words.insert(words.end(), more.begin(), more.end());
    const Result result = warpsweep(words);
    scratch.write("cap/k.cu", code);
    if (result.status == 2) return result.err;
    const Outcome outcome = records().back().outcome;
    return std::string(trimmed(fmt::format("{} {}", to_text(outcome.status), outcome.message)));
  }

  uint64_t count_in(const std::string& file) { return load_array(scratch.path() / "cap", file).count(); }

  StandInProgram program;
  capture::PausedLaunch paused;
  std::optional<capture::Signature> signature;
};
WARPSWEEP_ON_THE_EMULATOR(Examining);

const std::string scaling_source = R"(
typedef float Real;
struct Settings { short shift; double factor; const Real* x; Real* y; int n; };
__constant__ int offsets[2];
__global__ void scale(Settings settings, Real* total) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < settings.n) settings.y[i] = settings.x[i + settings.shift] * settings.factor + offsets[i % 2];
  if (i == 0) *total += 1;
})";

struct ScalingSettings {
  int16_t shift;
  double factor;
  uint64_t x, y;
  int n;
};

TEST_P(Examining, AStructsFieldsAndBuffersGetTheirNamesTypesAndRoles) {
  constexpr int n = 1000;
  const uint64_t x = program.array(n + 8, wave), y = program.allocate(n * sizeof(float)),
                 total = program.array(1, wave);
  program.variables["offsets"] = program.array(2, [](int i) { return 3 - i; });
  program.on_launch = [&] {
    program.fill(y, n, [](int i) { return static_cast<float>(wave(i + 2) * 0.3 + (3 - i % 2)); });
    *program.at<float>(total) += 1;
  };
  pause(scaling_source,
        {{8}, {128}, 0, {bytes_of(ScalingSettings{-2, 0.3, x + 4 * sizeof(float), y, n}), bytes_of(total)}});
  EXPECT_THAT(capture(),
              AllOf(HasSubstr("x: {input: x.npy}  # 1008 x f32\n"), HasSubstr("y: {output: y.after.npy}"),
                    HasSubstr("total: {inout: total.npy, expect: total.after.npy}"),
                    HasSubstr("offsets: {input: offsets.npy, symbol: offsets}"),
                    HasSubstr("0: {i16: -2}  # shift\n      8: {f64: 0.3}  # factor\n      16: x + 4  # x\n"),
                    HasSubstr("call: 'scale(settings, total)'\n      threads: 1024\n      block: 128")));
  EXPECT_EQ(verdict("", "", {"--set", "block=512"}), "ok");
  EXPECT_THAT(verdict("i < settings.n", "i < settings.n - 1"), StartsWith("wrong"));
  EXPECT_THAT(verdict("int n;", "int n; long more;"), HasSubstr("is a struct of 40 bytes, but parameter 1"));
}

const std::string adding_source = R"(
extern "C" __global__ void add(void* out, const void* a, const void* b, int n, float factor) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
    ((float*)out)[i] = fmaxf(((const float*)a)[((const int*)b)[i]] * factor, 0);
})";

TEST_P(Examining, AnAllocatorsBlockIsCutToItsArraysThoughTheAnswerIsAlreadyThere) {
  constexpr int n = 3000;
  const uint64_t block = program.allocate(4 << 20);
  const uint64_t a = program.fill(block + (1 << 20), n, wave);
  const uint64_t b = program.fill(block + (2 << 20), n, [](int i) { return i * 7 % n; });
  const uint64_t out = program.fill(b + 12288, n, [](int i) { return std::max(wave(i * 7 % n) * 1.5F, 0.F); });
  program.on_launch = [] {};
  pause(adding_source, {{2}, {256}, 0, {bytes_of(out), bytes_of(a), bytes_of(b), bytes_of(n), bytes_of(1.5F)}}, false);
  EXPECT_THAT(capture(), AllOf(HasSubstr("out1: {output: out1.after.npy}  # 3000 x f32, by a guess"),
                               HasSubstr("x i32, by a guess"),
                               HasSubstr("call: 'add(out1, in1, in2, 3000, 1.5)'\n      grid: 2\n")));
  EXPECT_EQ(count_in("in1.npy"), 3072);
  EXPECT_EQ(count_in("in2.npy"), 3072);
  EXPECT_EQ(verdict("", "", {"--set", "block=96"}), "ok");
  EXPECT_THAT(verdict("i < n;", "i < n - 1;"), StartsWith("wrong"));
}

TEST_P(Examining, AliasedPointersStayOneBufferAndAPartlyWrittenOutputStartsAsPoison) {
  constexpr int n = 512;
  const uint64_t x = program.array(2 * n, wave),
                 y = program.array(2 * n, [](int i) { return i % 2 == 0 ? wave(i / 2 + 128) - wave(i / 2) : NAN; });
  program.on_launch = [] {};
  pause(
      "__global__ void step(const float* low, const float* high, float* y) { y[2 * threadIdx.x] = high[threadIdx.x] - "
      "low[threadIdx.x]; }",
      {{1}, {n}, 0, {bytes_of(x), bytes_of(x + 128 * sizeof(float)), bytes_of(y)}});
  EXPECT_THAT(capture(),
              AllOf(HasSubstr("step(low, low + 128, y)"), HasSubstr("y: {output: y.after.npy, fill: 1.305771e+36}")));
  EXPECT_EQ(verdict(), "ok");
  EXPECT_THAT(verdict("y[2", "if (threadIdx.x != 7) y[2"), StartsWith("wrong"));
}

struct ListNode {
  float value;
  uint64_t next;
};

TEST_P(Examining, PointersInDeviceMemoryAreFollowedAndThoseThatTheLaunchWritesAreJudged) {
  constexpr int count = 200;
  std::vector<uint64_t> nodes(count);
  for (uint64_t& node : nodes) node = program.allocate(sizeof(ListNode), 0);
  for (size_t i = 0; i < count; ++i) *program.at<ListNode>(nodes[i]) = {wave(int(i)), i + 2 < count ? nodes[i + 2] : 0};
  const uint64_t heads = program.array(2, [&](int i) { return nodes[size_t(i)]; });
  const uint64_t ends = program.array(2, [](int /*i*/) { return ListNode{}; });
  program.on_launch = [&] {
    program.fill(ends, 2, [&](int list) {
      ListNode end{0, nodes[count - 2 + size_t(list)]};
      for (int i = list; i < count; i += 2) end.value += wave(i);
      return end;
    });
  };
  pause(R"(struct Node { float value; Node* next; };
__global__ void walk(Node** heads, Node* ends) {
  Node end{0, nullptr};
  for (Node* node = heads[threadIdx.x]; node; node = node->next) end.value += node->value, end.next = node;
  ends[threadIdx.x] = end;
})",
        {{1}, {2}, 0, {bytes_of(heads), bytes_of(ends)}});
  EXPECT_THAT(capture(), AllOf(HasSubstr("members: [f32, u64], address: 0x6a1"), HasSubstr("pointers: true")));
  EXPECT_EQ(verdict(), "ok");
  EXPECT_THAT(verdict("end.next = node", "end.next = heads[0]"), StartsWith("wrong"));
  EXPECT_THAT(verdict("+= node->value", "+= node->value * 1.01f"), StartsWith("wrong"));
}

TEST_P(Examining, ResultsOfAtomicsAreJudgedInAnyOrderAndAVariableMayBeAResult) {
  constexpr int n = 256;
  const uint64_t x = program.array(n, wave), kept = program.array(n, [](int /*i*/) { return -1; }),
                 sum = program.array(1, wave);
  const uint64_t count = program.variables["count"] = program.array(1, [](int /*i*/) { return 0; });
  program.on_launch = [&] {
    for (int i = n - 1; i >= 0; --i) {
      *program.at<float>(sum) += wave(i);
      if (wave(i) > 0) program.at<int>(kept)[(*program.at<int>(count))++] = i;
    }
  };
  pause(R"(__device__ int count;
__global__ void select(const float* x, int* kept, float* sum) {
  atomicAdd(sum, x[threadIdx.x]);
  if (x[threadIdx.x] > 0) kept[atomicAdd(&count, 1)] = threadIdx.x;
})",
        {{1}, {n}, 0, {bytes_of(x), bytes_of(kept), bytes_of(sum)}});
  EXPECT_THAT(capture(), AllOf(HasSubstr("fill: 2071690107, unordered: true}"),
                               HasSubstr("sum: {inout: sum.npy, expect: sum.after.npy}"),
                               HasSubstr("count: {inout: count.npy, expect: count.after.npy, symbol: count}")));
  EXPECT_EQ(verdict(), "ok");
  EXPECT_THAT(verdict("> 0)", "> 0.1f)"), StartsWith("wrong"));
  EXPECT_THAT(verdict("  if (x[",
                      "  __syncthreads(); if (x[threadIdx.x] > 0) kept[atomicAdd(&count, 1)] = "
                      "threadIdx.x;\n__syncthreads(); count = 0; if (0 && x["),
              AllOf(StartsWith("wrong"), HasSubstr("`count`")));
}

struct QueuedItem {
  float weight;
  int id, parity;
};

TEST_P(Examining, StructsInAnyOrderMoveWholeAndAVariableThatLooksLikeAnAddressIsTaken) {
  const uint64_t queue = program.allocate(64 * sizeof(QueuedItem)),
                 count = program.array(1, [](int /*i*/) { return 0; });
  program.variables["sizes"] = program.array(2, [](int i) { return 100 + i; });
  program.on_launch = [&] {
    program.fill(queue, 64, [](int i) { return QueuedItem{static_cast<float>(63 - i) * 101, 63 - i, (63 - i) % 2}; });
    *program.at<int>(count) = 64;
  };
  pause(R"(struct Item { float weight; int id, parity; };
__constant__ int sizes[2] = {640, 480};
__global__ void push(Item* queue, int* count) { const int i = threadIdx.x; queue[atomicAdd(count, 1)] = {1.f * i * sizes[1], i, i % 2}; })",
        {{1}, {64}, 0, {bytes_of(queue), bytes_of(count)}});
  EXPECT_THAT(capture(), AllOf(HasSubstr("members: [f32, i32, i32], unordered: true}"), HasSubstr("symbol: sizes")));
  EXPECT_EQ(verdict(), "ok");
  EXPECT_THAT(verdict("i, i % 2}", "i, 1 - i % 2}"), StartsWith("wrong"));
  EXPECT_THAT(verdict("1.f * i", "1.f * (63 - i)"), StartsWith("wrong"));
}

TEST_P(Examining, PointersThatLieOneByteApartOrAliasAnOutputAreTaken) {
  const uint64_t text = program.array(128, [](int i) { return static_cast<char>(i / 3); }),
                 out = program.allocate(100 * sizeof(int));
  program.on_launch = [&] { program.fill(out, 100, [](int i) { return i % 3 == 2 ? 1 : 0; }); };
  pause(R"(__global__ void ends(const char* a, const char* b, const int* old, int* out, int keeps) {
  if (threadIdx.x < 100) out[threadIdx.x] = (a[threadIdx.x] != b[threadIdx.x]) + (keeps ? old[threadIdx.x] : 0);
})",
        {{1}, {256}, 0, {bytes_of(text), bytes_of(text + 1), bytes_of(out), bytes_of(out), bytes_of(0)}});
  EXPECT_THAT(capture(),
              AllOf(HasSubstr("ends(a, a + 1, out, out, 0)'\n      threads: 256"), HasSubstr("out: {output: ")));
  EXPECT_EQ(verdict(), "ok");
}

TEST_P(Examining, APointerToAnArraysEndIsNotTakenForTheNextArray) {
  const uint64_t x = program.fill(program.allocate(128 * sizeof(float), 0), 128, wave),
                 y = program.allocate(128 * sizeof(int));
  program.on_launch = [&] { program.fill(y, 128, [](int i) { return static_cast<int>(100 * wave(127 - i)); }); };
  const std::string code =
      "__global__ void reverse(const float* x, const float* end, int* y) { y[threadIdx.x] = 100 * *(end - 1 - "
      "threadIdx.x); }";
  for (const bool has_source : {true, false}) {
    remove_all(scratch.path() / "cap");
    pause(code, {{1}, {128}, 0, {bytes_of(x), bytes_of(y), bytes_of(y)}}, has_source);
    EXPECT_THAT(capture(), HasSubstr(has_source ? "reverse(x, x + 128, y)" : "reverse(in1, in1 + 128, out1)"));
    EXPECT_EQ(verdict(), "ok");
  }
}

TEST_P(Examining, ATensorMapIsWrittenAsItsArguments) {
  const uint64_t x = program.array(64 * 32, wave), y = program.allocate(128 * sizeof(float));
  program.on_launch = [&] { program.fill(y, 128, [](int i) { return wave((8 + i / 16) * 64 + 16 + i % 16); }); };
  pause(R"(#include <cuda.h>
#include <cuda/barrier>
namespace copies = cuda::device::experimental;
__global__ void tile(const __grid_constant__ CUtensorMap map, float* y) {
  __shared__ alignas(128) float box[128];
#pragma nv_diag_suppress static_var_with_dynamic_init
  __shared__ cuda::barrier<cuda::thread_scope_block> arrived;
  if (threadIdx.x == 0) init(&arrived, blockDim.x), copies::fence_proxy_async_shared_cta();
  __syncthreads();
  if (threadIdx.x == 0) copies::cp_async_bulk_tensor_2d_global_to_shared(box, &map, 16, 8, arrived);
  arrived.wait(threadIdx.x == 0 ? cuda::device::barrier_arrive_tx(arrived, 1, sizeof box) : arrived.arrive());
  y[threadIdx.x] = box[threadIdx.x];
})",
        {{1}, {128}, 0, {std::string(tensor_map_bytes, 'x'), bytes_of(y)}});
  paused.maps = {{0,
                  0,
                  {.address = x,
                   .type = 7,
                   .promotion = 2,
                   .sizes = {64, 32},
                   .strides = {256},
                   .box = {16, 8},
                   .steps = {1, 1}}}};
  EXPECT_THAT(
      capture(),
      HasSubstr("map: {of: map_data, type: f32, sizes: [64, 32], strides: [256], box: [16, 8], promotion: 128}"));
  EXPECT_EQ(verdict(), "ok");
  EXPECT_THAT(verdict("16, 8,", "16, 9,"), StartsWith("wrong"));
}

TEST_P(Examining, MemoryThatWasKeptInAFileGivesTheSameCaptureAndNanMayBeTheAnswer) {
  const uint64_t x = program.array(64, wave);
  program.on_launch = [&] { program.fill(x, 64, [](int i) { return std::sqrt(wave(i)); }); };
  pause("__global__ void root(float* x) { x[threadIdx.x] = sqrtf(x[threadIdx.x]); }", {{1}, {64}, 0, {bytes_of(x)}});
  const std::string live = capture();
  for (const char* file : {"cap/x.npy", "cap/x.after.npy"}) remove(scratch.path() / file);
  capture::StoredProgram stored(paused, *signature, program, scratch.path() / "memory");
  program.memory.clear();
  EXPECT_EQ(capture(stored), live);
  EXPECT_THAT(live, HasSubstr("equal_nan: true"));
  EXPECT_EQ(verdict(), "ok");
  EXPECT_THAT(verdict("sqrtf(x[threadIdx.x])", "sqrtf(fabsf(x[threadIdx.x]))"), StartsWith("wrong"));
}

TEST_P(Examining, WhatCannotBeTakenIsRefusedByName) {
  const uint64_t x = program.array(64, wave), y = program.array(64, wave);
  program.on_launch = [&] { program.fill(y, 64, [](int i) { return 3 * wave(i); }); };
  pause(
      "__global__ void twice(const float* x, float* y, int n) { if (threadIdx.x < n) y[threadIdx.x] = 2 * "
      "x[threadIdx.x]; }",
      {{1}, {64}, 0, {bytes_of(x), bytes_of(y), bytes_of(64)}});
  const auto refusal = [this] { return error_of([this] { capture(); }); };
  EXPECT_THAT(refusal(), HasSubstr("a replay does not leave in `y` what the program's launch left"));
  paused.allocations.front().place = capture::ProgramAllocation::Place::other_gpu;
  EXPECT_EQ(refusal(), "argument 1 points to another GPU's memory");
  paused.allocations.front().place = capture::ProgramAllocation::Place::host;
  EXPECT_EQ(refusal(), "argument 1 points to the host's memory");
  paused.allocations.erase(paused.allocations.begin());
  paused.has_textures = true;
  EXPECT_THAT(refusal(), AllOf(HasSubstr("it traps or hangs"), HasSubstr("textures")));
  paused.launch.arguments.back() = bytes_of(0);
  EXPECT_THAT(refusal(), HasSubstr("it changes nothing"));
}

}  // namespace
}  // namespace warpsweep::test
