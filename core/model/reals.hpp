// The formats of reals, and the one definition of "near enough", for the host and the GPU.
#pragma once

#include <cmath>
#include <cstdint>
#include <cstring>

#ifdef __CUDACC__
#define WARPSWEEP_HOST_DEVICE __host__ __device__
#else
#define WARPSWEEP_HOST_DEVICE
#endif

namespace warpsweep {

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

// With no infinities, the largest exponent holds numbers too, and only a fraction of all ones there is NaN.
template <class Word, int FractionBits, bool HasInfinities = true>
struct NarrowFormat {
  using Real = float;
  using Bits = Word;
  WARPSWEEP_HOST_DEVICE static float value(Bits bits) {
    constexpr int sign_bit = 8 * sizeof(Bits) - 1;
    constexpr int top_exponent = (1 << (sign_bit - FractionBits)) - 1;
    constexpr int top_fraction = (1 << FractionBits) - 1;
    const int exponent = (bits >> FractionBits) & top_exponent;
    const int fraction = bits & top_fraction;
    const int digits = exponent == 0 ? 2 * fraction : top_fraction + 1 + fraction;
    float size = ldexpf(static_cast<float>(digits), exponent - top_exponent / 2 - FractionBits);
    if (exponent == top_exponent && HasInfinities) size = fraction == 0 ? HUGE_VALF : NAN;
    if (exponent == top_exponent && fraction == top_fraction) size = NAN;
    return (bits >> sign_bit) != 0 ? -size : size;
  }
};

// Calls `body` with a value of the format of this encoding, which must be a real's.
template <class Body>
auto with_real_format(Encoding encoding, const Body& body) {
  switch (encoding) {
    case Encoding::f64: return body(NativeFormat<double, uint64_t>{});
    case Encoding::f16: return body(NarrowFormat<uint16_t, 10>{});
    case Encoding::bf16: return body(NarrowFormat<uint16_t, 7>{});
    case Encoding::e4m3: return body(NarrowFormat<uint8_t, 3, false>{});
    case Encoding::e5m2: return body(NarrowFormat<uint8_t, 2>{});
    default: return body(NativeFormat<float, uint32_t>{});
  }
}

// A real passes when |actual - expected| <= absolute + relative * |expected|.
struct Tolerance {
  double absolute = 0, relative = 0;

  [[nodiscard]] bool is_exact() const { return absolute == 0 && relative == 0; }
  bool operator==(const Tolerance&) const = default;
};

// What passes where NaN is expected. Where it is not, NaN never does.
enum class NanMatches { nothing, same_bits, any_nan };

// The error as a share of what is allowed, so above 1 fails. An infinity passes only as itself.
template <class Format>
WARPSWEEP_HOST_DEVICE float error_share(typename Format::Bits actual_bits, typename Format::Bits expected_bits,
                                        const Tolerance& tolerance, NanMatches nan_matches) {
  using Real = typename Format::Real;
  if (actual_bits == expected_bits && nan_matches != NanMatches::nothing) return 0;
  const Real actual = Format::value(actual_bits);
  const Real expected = Format::value(expected_bits);
  if (actual == expected || (nan_matches == NanMatches::any_nan && std::isnan(actual) && std::isnan(expected)))
    return 0;
  if (!std::isfinite(actual) || !std::isfinite(expected)) return HUGE_VALF;
  const Real error = std::abs(actual - expected);
  const Real allowed =
      static_cast<Real>(tolerance.absolute) + static_cast<Real>(tolerance.relative) * std::abs(expected);
  const auto share = static_cast<float>(error / allowed);
  constexpr float just_above_one = 1 + 0x1p-23F;
  return error <= allowed ? fminf(share, 1) : fmaxf(share, just_above_one);
}

}  // namespace warpsweep
