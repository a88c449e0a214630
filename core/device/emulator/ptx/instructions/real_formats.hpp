// Reals of up to 32 bits, and how a GPU rounds to them.
#pragma once

#include <bit>
#include <cmath>

#include "device/emulator/ptx/decoder.hpp"

namespace warpsweep::ptx {

enum class Rounding : uint8_t { nearest_even, toward_zero, down, up, nearest_away };

// Takes .rn, .rz, .rm, .rp or .rna. With none it is the first.
Rounding take_rounding(Decoder& decoder);

struct RealFormat {
  unsigned exponent_bits = 0, fraction_bits = 0;
  bool has_infinity = true;

  // Of one element. It refuses f64, and what is no real.
  static RealFormat of(const Decoder& decoder, const Type& type);

  [[nodiscard]] unsigned bits() const { return 1 + exponent_bits + fraction_bits; }
  // It ignores the bits above its own.
  [[nodiscard]] double decode(uint64_t encoded) const;
  // Every NaN becomes the one that a GPU makes. With `stays_finite`, what is too large becomes the largest real.
  [[nodiscard]] uint32_t encode(double value, Rounding rounding = Rounding::nearest_even,
                                bool stays_finite = false) const;
  // A subnormal becomes a zero of its sign.
  [[nodiscard]] uint32_t flushed(uint32_t encoded) const {
    const uint32_t sign = 1U << (bits() - 1);
    return (encoded & (sign - 1)) >> fraction_bits == 0 ? encoded & sign : encoded;
  }
};

constexpr RealFormat f32_format{8, 23};
constexpr RealFormat tf32_format{8, 10};  // In a register, 13 bits follow it.
constexpr unsigned tf32_unused_bits = 13;

inline float flushed(float value) { return std::bit_cast<float>(f32_format.flushed(std::bit_cast<uint32_t>(value))); }
inline float with_gpu_nan(float value) { return std::isnan(value) ? std::bit_cast<float>(0x7fffffff) : value; }

// What .sat does. NaN becomes 0.
template <class T>
T within_unit(T value) {
  return value > 1 ? 1 : value > 0 ? value : 0;
}

// `sum + error` is an exact value. This gives a double that rounds to any shorter format as that value would.
double rounded_to_odd(double sum, double error);

}  // namespace warpsweep::ptx
