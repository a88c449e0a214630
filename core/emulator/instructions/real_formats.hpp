// What the instructions on reals share: an instruction's format and rounding, flushing, and saturation.
#pragma once

#include <bit>
#include <cmath>

#include "emulator/engine/decoder.hpp"
#include "model/reals.hpp"

namespace warpsweep::emulator {

// Takes .rn, .rz, .rm, .rp or .rna. The default is .rn.
Rounding take_rounding(Decoder& decoder);

// The format of one element of the type. Refuses f64, and any type that is not real.
RealFormat format_of(const Decoder& decoder, const Type& type);

constexpr unsigned tf32_unused_bits = 13;  // The low bits of a register that holds a tf32.

// Turns a subnormal into a zero of its sign.
inline uint32_t flushed(RealFormat format, uint32_t encoded) {
  const uint32_t sign = 1U << (format.exponent_bits + format.fraction_bits);
  return (encoded & (sign - 1)) >> format.fraction_bits == 0 ? encoded & sign : encoded;
}
inline float flushed(float value) {
  return std::bit_cast<float>(flushed(formats::f32_format, std::bit_cast<uint32_t>(value)));
}
inline float with_gpu_nan(float value) { return std::isnan(value) ? std::bit_cast<float>(0x7fffffff) : value; }

// What .sat does. NaN becomes 0.
template <class T>
T within_unit(T value) {
  return value > 1 ? 1 : value > 0 ? value : 0;
}

// `sum + error` is an exact value. Returns a double that rounds to any shorter format as the exact value would.
double rounded_to_odd(double sum, double error);

}  // namespace warpsweep::emulator
