// Each shipped benchmark's own set-up and check, with three variants: right, nothing, and nearly right.
// Also parts of the product, sort and select that their benchmarks cannot reach at small sizes.
#include <warpsweep/plugin.cuh>

#include "../../plugins/memory/access.cuh"
#include "../../plugins/memory/banks.cuh"
#include "../../plugins/memory/intensity.cuh"
#include "../../plugins/memory/latency.cuh"
#include "../../plugins/memory/reuse.cuh"
#include "../../plugins/quicksort/scan.cuh"
#include "../../plugins/quicksort/select.cuh"
#include "../../plugins/quicksort/sort.cuh"
#include "../../plugins/quicksort/sort_pairs.cuh"
#include "../../plugins/reduction/divergence.cuh"
#include "../../plugins/reduction/sum.cuh"
#include "../../plugins/streams/host_overlap.cuh"
#include "../../plugins/streams/pipeline.cuh"
#include "../../plugins/streams/transfer.cuh"
#include "../../plugins/transpose/transpose.cuh"

namespace {

constexpr unsigned size = 1025;

template <class Self>
void prepare_if_needed(Self& self, ws::Setup& setup) {
  if constexpr (requires { self.prepare(setup); }) self.prepare(setup);
}

// `Self::solve(launch, slip)` is right with a slip of 0, and makes the least mistake that it can with 1.
template <class Self>
void describe_spoiled(ws::Schema<Self>& s, const std::string& name) {
  s.name("spoiled." + name);
  const auto add = [&](const char* variant, auto run) {
    s.variant(variant, run).any_grid([](const Self&, dim3) { return ws::Shape{5}; }).prepare(prepare_if_needed<Self>);
  };
  add("right", [](Self& self, ws::Launch& launch) { self.solve(launch, 0); });
  add("nothing", [](Self& /*self*/, ws::Launch& /*launch*/) {});
  add("nearly", [](Self& self, ws::Launch& launch) { self.solve(launch, 1); });
}

struct Access : memory::Access<float> {
  Access() { n = size; }
  static void describe(ws::Schema<Access>& s) { describe_spoiled(s, "memory.access"); }
  void solve(ws::Launch& launch, unsigned slip) {
    launch(memory::add_sequential<float>, a.data(), b.data(), sum.data(), n - slip);
  }
};

struct Banks : memory::Banks<float> {
  Banks() { n = 33; }
  static void describe(ws::Schema<Banks>& s) { describe_spoiled(s, "memory.banks"); }
  void solve(ws::Launch& launch, unsigned slip) {
    launch.with(1, 64, table.size_bytes())(memory::read_banks<float, memory::Strided>, table.data(), words(),
                                           sums.data(), n, stride, reads - slip);
  }
};

__global__ void chase(memory::Walk walk) {
  unsigned line = 0;
  for (unsigned load = 0; load < walk.loads; ++load) line = walk.chain[size_t{line} * memory::line_words];
  *walk.end = line;
}

struct Latency : memory::Latency {
  static void describe(ws::Schema<Latency>& s) {
    describe_spoiled(s, "memory.latency");
    s.metric("cycles_per_load");
  }
  void solve(ws::Launch& launch, unsigned slip) {
    memory::Walk shorter = walk();
    shorter.loads -= slip;
    launch.with(1, 1)(chase, shorter);
  }
};

struct Intensity : memory::Intensity {
  Intensity() : memory::Intensity{.n = 33, .flops = 2048} {}
  static void describe(ws::Schema<Intensity>& s) { describe_spoiled(s, "memory.intensity"); }
  void solve(ws::Launch& launch, unsigned slip) {
    launch(memory::multiply_add, in.data(), out.data(), n, flops - 2 * slip, 1, 1);
  }
};

__global__ void multiply(const float* a, const float* b, float* c, size_t n, size_t terms) {
  const size_t i = ws::thread_index();
  if (i >= n * n) return;
  float sum = 0;
  for (size_t k = 0; k < terms; ++k) sum += a[i / n * n + k] * b[k * n + i % n];
  c[i] = sum;
}

struct Reuse : memory::Reuse {
  Reuse() { n = 33; }
  static void describe(ws::Schema<Reuse>& s) { describe_spoiled(s, "memory.reuse"); }
  void solve(ws::Launch& launch, unsigned slip) { launch(multiply, a.data(), b.data(), c.data(), n, n - slip); }
};

// The benchmark takes the larger tilings only for matrices that are too large to emulate.
struct EachTiling : memory::Reuse {
  static void describe(ws::Schema<EachTiling>& s) {
    s.name("each_tiling");
    s.param("n", &EachTiling::side);
    const auto tiling = s.knob("tiling", &EachTiling::tiling);
    s.variant("chosen", &EachTiling::run).own_shape().knob(tiling);
  }
  void setup(ws::Setup& s) {
    n = side;
    memory::Reuse::setup(s);
  }
  void run(ws::Launch& launch) { run_tiling(launch, tiling); }

  size_t side = 1, tiling = 0;
};

template <class T>
__global__ void copy_one(T* to, const T* from) {
  *to = *from;
}

struct Transpose : transpose::Transpose<float> {
  Transpose() { rows = cols = 33; }
  static void describe(ws::Schema<Transpose>& s) { describe_spoiled(s, "transpose"); }
  void solve(ws::Launch& launch, unsigned slip) {
    run_tuned(launch);
    if (slip > 0) launch.with(1, 1)(copy_one<float>, out.data() + 1, in.data() + 1);
  }
};

// It drops the last of 257 blocks.
struct Sum : reduction::Sum<float> {
  Sum() { n = size_t{257} * 256; }
  static void describe(ws::Schema<Sum>& s) { describe_spoiled(s, "reduction.sum"); }
  void solve(ws::Launch& launch, unsigned slip) {
    launch.zero(total);
    launch(reduction::sum_by_atomics<float>, in.data(), n - size_t{256} * slip, total.data());
  }
};

struct Divergence : reduction::Divergence {
  Divergence() { n = 33; }
  static void describe(ws::Schema<Divergence>& s) { describe_spoiled(s, "reduction.divergence"); }
  void solve(ws::Launch& launch, unsigned slip) {
    reduction::Recurrence shorter = work();
    shorter.steps -= slip;
    launch(reduction::branch_by_lane, in.data(), out.data(), n, paths, shorter);
  }
};

struct Transfer : streams::Transfer {
  Transfer() : streams::Transfer{.bytes = size, .direction = Direction::both} {}
  static void describe(ws::Schema<Transfer>& s) { describe_spoiled(s, "streams.transfer"); }
  void prepare(ws::Setup& s) { allocate<ws::pinned>(s); }
  void solve(ws::Launch& launch, unsigned slip) {
    launch.copy(device_out, host_in);
    launch.copy(host_out.first(bytes - slip), device_in.first(bytes - slip));
  }
};

// It copies the last element out before working on it.
struct Pipeline : streams::Pipeline {
  Pipeline() { n = size; }
  static void describe(ws::Schema<Pipeline>& s) { describe_spoiled(s, "streams.pipeline"); }
  void solve(ws::Launch& launch, unsigned slip) {
    copy_in(launch, {0, n});
    work_on(launch, {0, n - slip});
    copy_out(launch, {0, n});
  }
};

struct HostOverlap : streams::HostOverlap {
  HostOverlap() : streams::HostOverlap{.n = size, .work = 9} {}
  static void describe(ws::Schema<HostOverlap>& s) { describe_spoiled(s, "streams.host_overlap"); }
  void solve(ws::Launch& launch, unsigned slip) {
    start_gpu(launch);
    if (slip == 0) work_on_cpu();
  }
};

// It forgets to add the earlier blocks to the last element.
struct Scan : quicksort::Scan {
  Scan() { n = size; }
  static void describe(ws::Schema<Scan>& s) { describe_spoiled(s, "quicksort.scan"); }
  void prepare(ws::Setup& s) { prepare_hierarchical(s); }
  void solve(ws::Launch& launch, unsigned slip) {
    run_hierarchical(launch);
    if (slip > 0) launch.with(1, 1)(copy_one<unsigned>, out.data() + n - 1, in.data() + n - 1);
  }
};

__global__ void swap_neighbours(unsigned* keys) {
  const unsigned first = keys[0];
  keys[0] = keys[1];
  keys[1] = first;
}

// It keeps the right keys, with two out of order.
struct Select : quicksort::Select {
  Select() { n = size; }
  static void describe(ws::Schema<Select>& s) { describe_spoiled(s, "quicksort.select"); }
  void prepare(ws::Setup& s) { prepare_steps(s); }
  void solve(ws::Launch& launch, unsigned slip) {
    run_steps(launch);
    if (slip > 0) launch.with(1, 1)(swap_neighbours, kept.data() + 100);
  }
};

// Its keys are in order, but one has replaced its neighbour.
struct Sort : quicksort::Sort<unsigned> {
  Sort() { n = size; }
  static void describe(ws::Schema<Sort>& s) { describe_spoiled(s, "quicksort.sort"); }
  void prepare(ws::Setup& s) { prepare_tuned(s); }
  void solve(ws::Launch& launch, unsigned slip) {
    run_tuned(launch);
    if (slip > 0) launch.with(1, 1)(copy_one<unsigned>, out.data() + 100, out.data() + 101);
  }
};

__global__ void swap_two(unsigned* values) {
  const unsigned first = values[0];
  values[0] = values[1];
  values[1] = first;
}

struct SortPairs : quicksort::SortPairs {
  SortPairs() { n = size; }
  static void describe(ws::Schema<SortPairs>& s) { describe_spoiled(s, "quicksort.sort_pairs"); }
  void prepare(ws::Setup& s) { prepare_tuned(s); }
  void solve(ws::Launch& launch, unsigned slip) {
    run_tuned(launch);
    if (slip > 0) launch.with(1, 1)(swap_two, values_out.data() + 101);
  }
};

// Where all keys are equal, any order of the values is right, but each must be there.
struct TiedPairs : SortPairs {
  TiedPairs() { keys = quicksort::Keys::equal; }
  static void describe(ws::Schema<TiedPairs>& s) {
    s.name("tied_pairs");
    s.variant("swapped", &TiedPairs::run_swapped).own_shape().prepare(&TiedPairs::prepare);
    s.variant("doubled", &TiedPairs::run_doubled).own_shape().prepare(&TiedPairs::prepare);
  }
  void run_swapped(ws::Launch& launch) { solve(launch, 1); }
  void run_doubled(ws::Launch& launch) {
    run_tuned(launch);
    launch.with(1, 1)(copy_one<unsigned>, values_out.data() + 100, values_out.data() + 101);
  }
};

struct TextbookSelect {
  using Numbers = std::vector<unsigned>;
  ws::Buffer<unsigned> keys, kept, count, flags, sums;
  quicksort::FlagScanScatter steps;

  static void describe(ws::Schema<TextbookSelect>& s) {
    s.name("textbook_select");
    s.variant("steps", &TextbookSelect::run).prepare([](TextbookSelect& self, ws::Setup& setup) {
      self.steps.prepare(setup, 10);
    });
  }
  void setup(ws::Setup& s) {
    const auto expected = [&](const Numbers& numbers) {
      ws::Buffer<unsigned> buffer = s.output<unsigned>(numbers.size());
      s.expect(buffer, numbers);
      return buffer;
    };
    keys = s.input(Numbers{4, 5, 2, 5, 8, 9, 1, 0, 3, 7});
    flags = expected({0, 1, 0, 1, 1, 1, 0, 0, 0, 1});
    sums = expected({0, 1, 1, 2, 3, 4, 4, 4, 4, 5});
    kept = expected({5, 5, 8, 9, 7});
    count = expected({5});
    s.work({.items = 10});
  }
  void run(ws::Launch& launch) const {
    steps(launch, {keys.data(), keys.size(), 4, kept.data(), count.data()});
    launch.copy(flags, steps.flags);
    launch.copy(sums, steps.sums);
  }
};

// One bucket, for a block with room for 2048 keys.
struct LargeBucket {
  unsigned n = 5000;
  ws::Buffer<unsigned> keys;
  ws::Buffer<quicksort::Range> bucket;

  static void describe(ws::Schema<LargeBucket>& s) {
    s.name("large_bucket");
    s.param("n", &LargeBucket::n);
    s.variant("network", &LargeBucket::run).own_shape();
  }
  void setup(ws::Setup& s) {
    const ws::Values<unsigned> in_order(n, [](size_t i) { return unsigned(i); });
    keys = s.inout(s.shuffled(in_order));
    bucket = s.input(std::vector<quicksort::Range>{{0, n}});
    s.expect(keys, in_order);
  }
  void run(ws::Launch& launch) const {
    const quicksort::Level<unsigned> level{.out = keys.data(), .buckets = bucket.data()};
    launch.with(1, 64, size_t{64} * quicksort::row_bytes<unsigned, 32>)(quicksort::sort_large_buckets<unsigned, 32>,
                                                                        level, 1);
  }
};

}  // namespace

WARPSWEEP_PLUGIN(Access, Banks, Latency, Intensity, Reuse, Transpose, Sum, Divergence, Transfer, Pipeline, HostOverlap,
                 Scan, Select, Sort, SortPairs, EachTiling, TiedPairs, TextbookSelect, LargeBucket)
