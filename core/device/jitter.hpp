// The two rewrites that learn a result's scale: jittering the inputs, and noting how far the results moved.
#pragma once

#include "device/allowance.hpp"
#include "device/memory.hpp"
#include "model/statistics.hpp"

namespace warpsweep {

// One real of each element of a region.
struct RealsInRegion {
  Region region;
  uint64_t element_bytes = 1, offset = 0;
  Encoding encoding = Encoding::f32;

  [[nodiscard]] WARPSWEEP_HOST_DEVICE uint64_t steps() const { return region.size / element_bytes; }

  // The real of element `index`, in the region or in a copy of the region.
  template <class Format>
  [[nodiscard]] WARPSWEEP_HOST_DEVICE typename Format::Bits& bits_in(std::byte* copy, uint64_t index) const {
    return *reinterpret_cast<typename Format::Bits*>(copy + index * element_bytes + offset);
  }
};

// Moves each real up or down at random. No real leaves the range that the input already spans, and a zero stays.
struct Jitter : RealsInRegion {
  uint64_t seed = 0;
  uint64_t places = 1;  // A real moves by between half of and all of so many units in its last place.
  uint64_t places_per_exponent = 1;
  double lowest = 0, highest = 0;
  uint64_t one_in = 1;  // Only one real in so many is moved. A power of 2.

  WARPSWEEP_HOST_DEVICE void apply(uint64_t index) const {
    with_real_format(encoding, [&](auto format) { move<decltype(format)>(index); });
  }

  template <class Format>
  WARPSWEEP_HOST_DEVICE void move(uint64_t index) const {
    using Bits = typename Format::Bits;
    Bits& bits = bits_in<Format>(region.data, index);
    const auto allows = [&](uint64_t moved) {
      const auto value = static_cast<double>(Format::value(static_cast<Bits>(moved)));
      return (moved ^ bits) < places_per_exponent && value >= lowest && value <= highest;
    };
    const uint64_t random = random_bits(seed, index);
    if ((random >> 8 & (one_in - 1)) != 0) return;
    // A step must be allowed both ways, and stay within one exponent. Otherwise a long sum would drift one way, which
    // would pass for a larger scale.
    uint64_t step = places - places * (random >> 56) / 512;
    while (step > 0 && !(allows(bits + step) && allows(bits - step))) step /= 2;
    bits = static_cast<Bits>(random % 2 == 0 ? bits + step : bits - step);
  }
};

// Raises each result's scale to what one jittered launch shows.
struct Movement : RealsInRegion {
  std::byte* unjittered = nullptr;  // What a plain launch left in the region.
  double jitter = 1;                // The relative size of the inputs' jitter.
  uint16_t* scales = nullptr;       // One for each element.
  // For one element of every `sample_stride`, this gets the scale and then the size, both packed.
  uint16_t* sample = nullptr;
  uint64_t sample_stride = 1;

  WARPSWEEP_HOST_DEVICE void apply(uint64_t index) const {
    const auto value_in = [&](std::byte* copy) {
      return with_real_format(encoding, [&](auto format) -> double {
        return decltype(format)::value(bits_in<decltype(format)>(copy, index));
      });
    };
    const double plain = value_in(unjittered);
    const double scale = std::abs(value_in(region.data) - plain) / jitter;
    // A result that holds garbage may move by any amount. Its allowance, worked out in `float`, must not be infinite.
    const double most_scale = encoding == Encoding::f64 ? 1e300 : 1e35;
    if (scale < most_scale && packed_scale(scale) > scales[index]) scales[index] = packed_scale(scale);
    const uint64_t part = index / sample_stride;
    if (index - part * sample_stride != random_bits(0, part) % sample_stride) return;
    sample[2 * part] = scales[index];
    sample[2 * part + 1] = packed_scale(std::abs(plain));
  }
};

}  // namespace warpsweep
