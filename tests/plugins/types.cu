// Results in narrow reals, vectors and structs, and the tolerances that they are held to.
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>

#include <array>
#include <atomic>
#include <cmath>
#include <complex>
#include <cstring>
#include <limits>
#include <warpsweep/plugin.cuh>

namespace {

// Copies bytes, then adds to the one at `spoiled`.
__global__ void copy_bytes(const uint8_t* in, uint8_t* out, size_t bytes, size_t spoiled, int change) {
  for (size_t i = ws::thread_index(); i < bytes; i += ws::thread_count())
    out[i] = uint8_t(in[i] + (i == spoiled ? change : 0));
}

template <class T>
void copy_and_spoil(const ws::Launch& launch, const ws::Buffer<T>& in, const ws::Buffer<T>& out, size_t byte,
                    int change) {
  launch.with(1, 64)(copy_bytes, reinterpret_cast<const uint8_t*>(in.data()), reinterpret_cast<uint8_t*>(out.data()),
                     in.size_bytes(), byte, change);
}

template <class T>
__global__ void square_plus_one(const T* x, T* y, unsigned index_mask) {
  const T value = x[threadIdx.x & index_mask];
  const T square(float(value) * float(value));
  const T sum(float(square) + 1);
  y[threadIdx.x] = sum;
}

template <class T>
struct Reals {
  static constexpr unsigned n = 256;
  std::string tolerance = "usual";
  ws::Buffer<T> x, y;

  static void describe(ws::Schema<Reals>& s) {
    s.name("reals").dtype(T{}).param("tolerance", &Reals::tolerance).choices({"usual", "exactly", "given", "wide"});
    s.variant("rounds_twice", &Reals::run<~0U>).own_shape();
    s.variant("wrong_index", &Reals::run<0>).own_shape();
  }
  void setup(ws::Setup& s) {
    x = s.input("x", s.random<T>(n, -4, 4));
    y = s.output<T>("y", n);
    std::optional<ws::Tolerance> allowed;
    if (tolerance == "exactly") allowed = ws::exactly;
    if (tolerance == "given") allowed = ws::Tolerance{1e-3, 0.25};
    if (tolerance == "wide") allowed = ws::Tolerance{20, 0};
    s.expect(
        y, [&](size_t i) { return std::pow(double(float(x.initial[i])), 2) + 1; }, allowed);
  }
  template <unsigned IndexMask>
  void run(ws::Launch& launch) const {
    launch.with(1, n)(square_plus_one<T>, x.data(), y.data(), IndexMask);
  }
};

struct Particle {
  char kind;  // Then three bytes of padding.
  float mass;
  std::array<short, 3> cell;  // Then two.
  double2 velocity;
  unsigned flags : 3;
  union {
    char letter;
    uint32_t number;
  } tag;
};

union Word {
  float x;
  int bits;
};

// These need only compile.
struct Slot {
  std::atomic<int> key;
  float value;
};
struct Overlaid {
  union {
    float real;
    int whole;
  };
  float weight;
};
[[maybe_unused]] void use_awkward_types(ws::Setup& s) {
  s.scratch<Slot>(1);
  s.output<Slot>(1);
  s.output<Overlaid>(1);
  s.input(s.random(1, __half(0.0F), __half(1.0F)));
  s.input(s.random<int2>(1));
}

// A copy with one byte of element 5 changed.
template <class T>
struct Elements {
  static constexpr size_t n = 40;
  unsigned byte = 0;
  int change = 0;
  ws::Buffer<T> in, out;

  static void describe(ws::Schema<Elements>& s) {
    s.name("elements").dtype(T{});
    s.variant("copy",
              [](Elements& e, ws::Launch& l) { copy_and_spoil(l, e.in, e.out, 5 * sizeof(T) + e.byte, e.change); })
        .own_shape()
        .knob(s.knob("byte", &Elements::byte))
        .knob(s.knob("change", &Elements::change));
  }
  void setup(ws::Setup& s) {
    // An input is compared with its own first bytes, so its padding may be anything.
    in = s.input("in", values(s));
    out = s.output<T>("out", n);
    s.expect(out, in.initial);
  }
  static ws::Values<T> values(ws::Setup& s) {
    if constexpr (std::is_same_v<T, Particle>) {
      return {n, [](size_t i) { return Particle{'p', 1.5F, {1, 2, 3}, {double(i), -2.5}, 5, {.number = 7}}; }};
    } else if constexpr (std::is_same_v<T, Word>) {
      return {n, [](size_t) { return Word{1.5F}; }};
    } else {
      return s.random<T>(n, 1, 2);
    }
  }
};

// Element 3 of the reference is NaN.
struct Nans {
  static constexpr size_t n = 8;
  bool exact = true;
  ws::Buffer<float> in, out;

  static void describe(ws::Schema<Nans>& s) {
    s.name("nans").param("exact", &Nans::exact);
    s.variant("same", [](Nans& b, ws::Launch& l) { copy_and_spoil(l, b.in, b.out, 0, 0); }).own_shape();
    s.variant("another_nan", [](Nans& b, ws::Launch& l) { copy_and_spoil(l, b.in, b.out, 12, 1); }).own_shape();
    s.variant("a_number", [](Nans& b, ws::Launch& l) { copy_and_spoil(l, b.in, b.out, 15, -0x40); }).own_shape();
    s.variant("a_further_nan", [](Nans& b, ws::Launch& l) { copy_and_spoil(l, b.in, b.out, 3, 0x40); }).own_shape();
    s.variant("unwritten", [](Nans& b, ws::Launch& l) {
       l.copy(b.out.first(3), b.in.first(3));
       l.copy(b.out.subspan(4, 4), b.in.subspan(4, 4));
     }).own_shape();
  }
  void setup(ws::Setup& s) {
    in =
        s.input(ws::Values<float>(n, [](size_t i) { return i == 3 ? std::numeric_limits<float>::quiet_NaN() : 1.5F; }));
    out = s.output<float>("out", n);
    s.expect(out, in.initial, exact ? std::optional(ws::exactly) : std::nullopt);
  }
};

// One element in a thousand is not zero, and the tolerance would let it be.
struct Sparse {
  ws::Buffer<float> out;

  static void describe(ws::Schema<Sparse>& s) {
    s.name("sparse").variant("zeros", [](Sparse& b, ws::Launch& l) { l.zero(b.out); }).own_shape();
  }
  void setup(ws::Setup& s) {
    out = s.output<float>(100'000);
    s.expect(
        out, [](size_t i) { return i % 1000 == 999 ? 1 : 0; }, ws::Tolerance{10, 0});
  }
};

__global__ void add_columns(const float* terms, float* sums, unsigned k, unsigned kept_bits, unsigned left_out) {
  float sum = 0;
  for (unsigned j = left_out; j < k; ++j)
    sum += __uint_as_float(__float_as_uint(terms[j * blockDim.x + threadIdx.x]) & kept_bits);
  sums[threadIdx.x] = sum;
}

struct Sums {
  static constexpr unsigned columns = 64;
  unsigned k = 4096;
  float low = -1;
  bool for_sums = false;
  ws::Buffer<float> terms, sums;

  static void describe(ws::Schema<Sums>& s) {
    s.name("sums").param("k", &Sums::k);
    s.param("low", &Sums::low);
    s.param("for_sums", &Sums::for_sums);
    s.variant("in_order", &Sums::run<~0U, 0>).own_shape();
    s.variant("ten_bits", &Sums::run<(~0U << 13), 0>).own_shape();
    s.variant("one_short", &Sums::run<~0U, 1>).own_shape();
  }
  void setup(ws::Setup& s) {
    terms = s.input(s.random<float>(size_t{k} * columns, low, 1));
    sums = s.output<float>("sums", columns);
    const auto exact = [&](size_t column) {
      double sum = 0;
      for (size_t j = 0; j < k; ++j) sum += terms.initial[j * columns + column];
      return sum;
    };
    s.expect(sums, exact, for_sums ? std::optional(ws::sum_tolerance<float>(k)) : std::nullopt);
  }
  template <unsigned KeptBits, unsigned LeftOut>
  void run(ws::Launch& launch) const {
    launch.with(1, columns)(add_columns, terms.data(), sums.data(), k, KeptBits, LeftOut);
  }
};

// A sum that is rounded in the second launch, and exact in the others. Atomic additions may differ so by chance.
__global__ void add_in_turns(const float* terms, float* sum, unsigned k, bool is_exact, float extra) {
  double exact = 0;
  float rounded = 0;
  for (unsigned j = 0; j < k; ++j) {
    exact += terms[j];
    rounded += terms[j];
  }
  *sum = is_exact ? float(exact) : rounded + extra;
}

struct Unsteady {
  static constexpr unsigned k = 8192;
  float extra = 0;
  unsigned launches = 0;
  ws::Buffer<float> terms, sum;

  static void describe(ws::Schema<Unsteady>& s) {
    s.name("unsteady").param("extra", &Unsteady::extra);
    s.variant("in_turns", &Unsteady::run).own_shape();
  }
  void setup(ws::Setup& s) {
    terms = s.input(s.random<float>(k, -1, 1));
    double exact = 0;
    for (size_t j = 0; j < k; ++j) exact += terms.initial[j];
    s.expect(sum = s.output<float>("sum", 1), [&](size_t) { return exact; });
  }
  void run(ws::Launch& launch) {
    ++launches;
    launch.with(1, 1)(add_in_turns, terms.data(), sum.data(), k, launches != 2, extra);
  }
};

__global__ void count_up(int* out, bool is_reversed, unsigned spoiled, int change) {
  out[is_reversed ? blockDim.x - 1 - threadIdx.x : threadIdx.x] =
      int(threadIdx.x) + (threadIdx.x == spoiled ? change : 0);
}

// Each rule lets off one kind of difference.
struct Loose {
  static constexpr unsigned n = 200;
  std::string rule = "none";
  ws::Buffer<int> out;

  static void describe(ws::Schema<Loose>& s) {
    s.name("loose").param("rule", &Loose::rule).choices({"none", "unordered", "within_one", "matched", "only"});
    s.variant("reversed", &Loose::run<true, 0, 0>).own_shape();
    s.variant("one_too_high", &Loose::run<false, 3, 1>).own_shape();
    s.variant("one_far_off", &Loose::run<false, 7, 1000>).own_shape();
  }
  void setup(ws::Setup& s) {
    out = s.output<int>("out", n);
    s.expect(
        out, [](size_t i) { return int(i); }, ws::Tolerance{rule == "within_one" ? 1.0 : 0.0, 0});
    if (rule == "unordered") s.compare(out, {.unordered = true});
    if (rule == "matched") s.compare(out, {.matched = 0.99});
    if (rule == "only") s.compare(out, {.only = [](size_t i) { return i != 7; }});
  }
  template <bool IsReversed, unsigned Spoiled, int Change>
  void run(ws::Launch& launch) const {
    launch.with(1, n)(count_up, out.data(), IsReversed, Spoiled, Change);
  }
};

// The reference changes one element from launch to launch.
struct Restless {
  int launches = 0;
  ws::Buffer<int> out;

  static void describe(ws::Schema<Restless>& s) {
    s.name("restless").variant("drifting", &Restless::run).own_shape().reference();
  }
  void setup(ws::Setup& s) { out = s.output<int>("out", Loose::n); }
  void run(ws::Launch& launch) { launch.with(1, Loose::n)(count_up, out.data(), false, 5U, ++launches); }
};

}  // namespace

template <>
std::string ws::type_name<Word>() {
  return "word";
}

WARPSWEEP_PLUGIN(Reals<float>, Reals<__half>, Reals<__nv_bfloat16>, Reals<__nv_fp8_e4m3>, Reals<__nv_fp8_e5m2>,
                 Elements<float4>, Elements<__half2>, Elements<std::complex<float>>, Elements<uchar3>,
                 Elements<Particle>, Elements<Word>, Nans, Sparse, Sums, Unsteady, Loose, Restless)
