// Small benchmarks that between them use each part of the sdk.
#include <algorithm>
#include <warpsweep/plugin.cuh>

namespace {

__global__ void sort_pairs(unsigned* keys, size_t n, unsigned phase, unsigned* swaps) {
  for (size_t i = 2 * ws::thread_index() + phase; i + 1 < n; i += 2 * ws::thread_count()) {
    const unsigned left = keys[i];
    if (left <= keys[i + 1]) continue;
    keys[i] = keys[i + 1];
    keys[i + 1] = left;
    atomicAdd(swaps, 1U);
  }
}

__global__ void add_up(const unsigned* amount, unsigned* total) { *total += *amount; }

// An inout, scratch, an enum, the host in the loop, a check and a metric of its own.
struct Sort {
  enum class Keys { uniform, reversed };
  size_t n = 64;
  Keys order = Keys::uniform;
  ws::Buffer<unsigned> keys, counts;

  static void describe(ws::Schema<Sort>& s) {
    s.name("sort").metric("swaps", "in the last launch");
    s.param("n", &Sort::n).min(2);
    s.param("keys", &Sort::order).names({"uniform", "reversed"});
    s.variant("odd_even", &Sort::run).waits_on_host();
    s.variant("undeclared_wait", &Sort::run);
    s.variant("zeros", [](Sort& sort, ws::Launch& launch) { launch.zero(sort.keys); });
  }
  void setup(ws::Setup& s) {
    const ws::Values<unsigned> reversed(n, [count = n](size_t i) { return unsigned(count - i); });
    keys = s.inout("keys", order == Keys::uniform ? s.random<unsigned>(n) : reversed);
    counts = s.scratch<unsigned>(2);
    s.work({.items = n});
    s.check(keys, [this](ws::Launch& launch) {
      std::vector<unsigned> sorted = keys.initial.to_vector();
      std::sort(sorted.begin(), sorted.end());
      if (launch.read(keys) != sorted) throw ws::Wrong("these are not the keys, in order");
    });
    s.metric("swaps", [this](ws::Launch& launch) { return launch.read(counts)[1]; });
  }
  void run(ws::Launch& launch) const {
    const ws::Span<unsigned> swaps = counts.first(1);
    launch.zero(counts);
    do {
      launch.zero(swaps);
      for (const unsigned phase : {0U, 1U}) launch(sort_pairs, keys.data(), n, phase, swaps.data());
      launch.with(1, 1)(add_up, swaps.data(), counts.data() + 1);
    } while (launch.read(swaps)[0] > 0);
  }
};

__global__ void negate(int* values, size_t n) {
  for (size_t i = ws::thread_index(); i < n; i += ws::thread_count()) values[i] = -values[i];
}

// Host buffers, a bool, and side streams that wait for each other.
struct Pipeline {
  size_t n = 4096;
  bool pinned = true;
  unsigned chunks = 4;
  ws::Buffer<int> in, staged, out;

  static void describe(ws::Schema<Pipeline>& s) {
    s.name("pipeline");
    s.param("n", &Pipeline::n).min(1);
    s.param("pinned", &Pipeline::pinned);
    s.variant("chunked", &Pipeline::run).knob(s.knob("chunks", &Pipeline::chunks).min(1));
  }
  void setup(ws::Setup& s) {
    const ws::Space space = pinned ? ws::pinned : ws::pageable;
    in = s.input(s.random<int>(n, -9, 9), space);
    staged = s.scratch<int>(n);
    out = s.output<int>(n, space);
    s.work({.items = n, .bytes = 2 * n * sizeof(int), .path = ws::through_link});
    s.expect(out, [&](size_t i) { return -in.initial[i]; });
  }
  void run(ws::Launch& launch) const {
    const size_t chunk = ws::blocks_for(n, chunks);
    const ws::Launch up = launch.side(0);
    const ws::Launch down = launch.side(1);
    for (size_t first = 0; first < n; first += chunk) {
      const size_t count = std::min(chunk, n - first);
      up.copy(staged.subspan(first, count), in.subspan(first, count));
      launch.after(up);
      launch(negate, staged.data() + first, count);
      down.after(launch);
      down.copy(out.subspan(first, count), staged.subspan(first, count));
    }
  }
};

template <unsigned PerThread>
__global__ void through_shared(const float* in, float* out, size_t rows, size_t cols) {
  extern __shared__ float held[];
  float* mine = held + size_t{ws::thread_in_block()} * PerThread;
  const size_t first = ws::thread_index() * PerThread;
  for (unsigned k = 0; k < PerThread && first + k < rows * cols; ++k) mine[k] = in[first + k];
  for (unsigned k = 0; k < PerThread && first + k < rows * cols; ++k)
    out[(first + k) % cols * rows + (first + k) / cols] = mine[k];
}

// A rival of a shipped benchmark, with a compile-time knob and dynamic shared memory.
struct Rival {
  size_t rows = 64, cols = 64;
  unsigned per_thread = 1;
  ws::Buffer<float> in, out;

  static void describe(ws::Schema<Rival>& s) {
    s.name("rival").dtype(float{}).races("transpose");
    s.param("cols", &Rival::cols);
    s.param("rows", &Rival::rows);
    s.variant("staged", &Rival::run)
        .covers(&Rival::shape)
        .knob(s.knob("per_thread", &Rival::per_thread).choices({1, 64}));
  }
  void setup(ws::Setup& s) {
    in = s.input(s.random<float>(rows * cols));
    out = s.output<float>(rows * cols);
    std::vector<float> transposed(rows * cols);
    for (size_t i = 0; i < transposed.size(); ++i) transposed[i % cols * rows + i / cols] = in.initial[i];
    s.expect(out, transposed);
  }
  [[nodiscard]] ws::Shape shape(dim3 block) const {
    const size_t per_block = ws::threads_in(block) * per_thread;
    return {ws::blocks_for(rows * cols, per_block), per_block * sizeof(float)};
  }
  void run(ws::Launch& launch) const {
    ws::pick<1U, 64U>(per_thread,
                      [&](auto count) { launch(through_shared<count()>, in.data(), out.data(), rows, cols); });
  }
};

__global__ void second_difference(const float* in, float* out, size_t side) {
  const size_t i = ws::thread_index();
  if (i < side * side) out[i] = i % side == 0 || i % side == side - 1 ? 0 : in[i - 1] + in[i + 1] - 2 * in[i];
}

// Its results are small differences of larger values, inside a border of zeros.
struct Stencil {
  size_t side = 128;
  ws::Buffer<float> in, out;

  static void describe(ws::Schema<Stencil>& s) {
    s.name("stencil")
        .variant("direct",
                 [](Stencil& self, ws::Launch& launch) {
                   launch(second_difference, self.in.data(), self.out.data(), self.side);
                 })
        .covers();
  }
  void setup(ws::Setup& s) {
    in = s.input(s.random<float>(side * side));
    out = s.output<float>(side * side);
    s.work({.items = side * side});
    s.expect(out, [&](size_t i) {
      return i % side == 0 || i % side == side - 1
                 ? 0
                 : double(in.initial[i - 1]) + in.initial[i + 1] - 2.0 * in.initial[i];
    });
  }
};

}  // namespace

WARPSWEEP_PLUGIN(Sort, Pipeline, Rival, Stencil)
