// The formats of reals, for the host and the GPU, and what a tolerance is.
#pragma once

#include <cmath>
#include <cstdint>
#include <cstring>
#include <optional>
#include <warpsweep/sdk/real_formats.hpp>

#ifdef __CUDACC__
#define WARPSWEEP_HOST_DEVICE __host__ __device__
#else
#define WARPSWEEP_HOST_DEVICE
#endif

namespace warpsweep {

namespace formats = ws::detail;
using formats::RealFormat;

enum class Encoding { unsigned_integer, signed_integer, f64, f32, f16, bf16, e4m3, e5m2 };

template <class Value, class Word>
struct NativeFormat {
  using Real = Value;
  using Bits = Word;
  WARPSWEEP_HOST_DEVICE static Real value(Bits bits) {
    Real real = 0;
    memcpy(&real, &bits, sizeof real);
    return real;
  }
};

// Exact, since every format of the table fits in a float. The bits above the format's own are ignored.
WARPSWEEP_HOST_DEVICE inline float real_from_bits(RealFormat format, uint64_t bits) {
  using Float = NativeFormat<float, uint32_t>;
  const uint32_t top_exponent = (1U << format.exponent_bits) - 1;
  const uint32_t top_fraction = (1U << format.fraction_bits) - 1;
  const uint32_t exponent = static_cast<uint32_t>(bits >> format.fraction_bits) & top_exponent;
  const uint32_t fraction = static_cast<uint32_t>(bits) & top_fraction;
  float size = 0;
  if (format.exponent_bits == 8) {
    size = Float::value(exponent << 23 | fraction << (23 - format.fraction_bits));
  } else {
    const uint32_t last_place = (exponent == 0 ? 1 : exponent) + 127 - top_exponent / 2 - format.fraction_bits;
    size = static_cast<float>(exponent == 0 ? fraction : fraction + top_fraction + 1) * Float::value(last_place << 23);
  }
  if (exponent == top_exponent && (format.has_infinity || fraction == top_fraction))
    size = fraction == 0 ? HUGE_VALF : NAN;
  return (bits >> (format.exponent_bits + format.fraction_bits) & 1) != 0 ? -size : size;
}

enum class Rounding : uint8_t { nearest_even, toward_zero, down, up, nearest_away };

// Rounds as a GPU does. Every NaN becomes the NaN that a GPU makes. With `stays_finite`, a value that is too large
// becomes the largest real.
uint32_t real_to_bits(RealFormat format, double value, Rounding rounding = Rounding::nearest_even,
                      bool stays_finite = false);

template <class Word, RealFormat Format>
struct NarrowFormat {
  using Real = float;
  using Bits = Word;
  WARPSWEEP_HOST_DEVICE static float value(Bits bits) { return real_from_bits(Format, bits); }
};

// Calls `body` with a value of the format of this encoding, which must be a real's.
#ifdef __CUDACC__
#pragma nv_exec_check_disable
#endif
template <class Body>
WARPSWEEP_HOST_DEVICE auto with_real_format(Encoding encoding, const Body& body) {
  switch (encoding) {
    // NOLINTNEXTLINE(bugprone-branch-clone): each branch has its own type.
    case Encoding::f64: return body(NativeFormat<double, uint64_t>{});
    case Encoding::f16: return body(NarrowFormat<uint16_t, formats::f16_format>{});
    case Encoding::bf16: return body(NarrowFormat<uint16_t, formats::bf16_format>{});
    case Encoding::e4m3: return body(NarrowFormat<uint8_t, formats::e4m3_format>{});
    case Encoding::e5m2: return body(NarrowFormat<uint8_t, formats::e5m2_format>{});
    default: return body(NativeFormat<float, uint32_t>{});
  }
}

// A number passes when |actual - expected| <= absolute + relative * |expected|.
struct Tolerance {
  double absolute = 0, relative = 0;

  [[nodiscard]] bool is_exact() const { return absolute == 0 && relative == 0; }
  bool operator==(const Tolerance&) const = default;
};

// What a spec's `tolerance` says.
struct StatedTolerance {
  std::optional<Tolerance> limits{};  // Empty: the default tolerance, or the plugin's.
  std::optional<double> matched{};    // The share of the elements that must pass. Empty: all.

  [[nodiscard]] bool is_empty() const { return !limits && !matched; }
};

}  // namespace warpsweep
