// The layout of each real of up to 32 bits. The sdk, the runner's checks and the emulator all read this one table.
#pragma once

namespace ws::detail {

struct RealFormat {
  unsigned exponent_bits = 0, fraction_bits = 0;
  // With no infinity, the largest exponent holds numbers too, and only a fraction of all ones there is NaN.
  bool has_infinity = true;
};

constexpr RealFormat f32_format{8, 23};
constexpr RealFormat tf32_format{8, 10};
constexpr RealFormat f16_format{5, 10};
constexpr RealFormat bf16_format{8, 7};
constexpr RealFormat e4m3_format{4, 3, false};
constexpr RealFormat e5m2_format{5, 2};

}  // namespace ws::detail
