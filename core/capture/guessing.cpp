#include "capture/guessing.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "model/text.hpp"

namespace warpsweep::capture {
namespace {

// One pair of bytes out of every few, read as the top of an f32. The top pair of any real has its exponent there, and
// the exponents of one array lie close together. Any other pair is random, or 0.
class Lane {
 public:
  // `top` is the place of the pair's upper byte within each `stride` bytes.
  Lane(std::string_view sample, size_t top, size_t stride) {
    for (size_t at = top; at < sample.size(); at += stride) {
      const unsigned high = static_cast<uint8_t>(sample[at]), low = static_cast<uint8_t>(sample[at ^ 1]);
      // Zeros, infinities and a mask's lowest number say nothing.
      if (const unsigned size = (high & 0x7f) << 8 | low;
          size != 0 && size < 0x7f7f && size != 0x7c00 && size != 0x7bff)
        exponents_.push_back(int(size >> 7));
    }
    std::ranges::sort(exponents_);
  }

  [[nodiscard]] size_t count() const { return exponents_.size(); }
  [[nodiscard]] int quantile(double share) const {
    return exponents_[static_cast<size_t>(share * static_cast<double>(count() - 1))];
  }

  // Small integers have an exponent of 0, and random bits have any.
  [[nodiscard]] bool looks_real() const {
    constexpr int lowest = 40, highest = 170, widest = 100;
    return count() > 0 && quantile(0.5) >= lowest && quantile(0.5) <= highest && quantile(0.03) > 0 &&
           quantile(0.9) - quantile(0.1) <= widest;
  }

  [[nodiscard]] bool is_like(const Lane& other) const {
    constexpr int near = 12;
    return looks_real() && 4 * count() >= other.count() && std::abs(quantile(0.5) - other.quantile(0.5)) <= near;
  }

 private:
  std::vector<int> exponents_;
};

// Whether more than a few words of this width are small integers, which have nothing in their top pair of bytes.
bool has_small_integers(std::string_view sample, size_t width) {
  size_t small = 0;
  for (size_t at = 0; at + width <= sample.size(); at += width)
    small += sample.substr(at, width).find_last_not_of('\0') < width - 2 ? 1 : 0;
  return 32 * small * width > sample.size();
}

// An f16 has three bits of its fraction where a bf16 has the end of its exponent.
std::string_view narrow_real(const Lane& top, std::string_view symbol) {
  constexpr int least_spread_of_f16 = 7;
  const std::string name = lower(symbol);
  if (has_any_of(name, {"bfloat16", "bf16"})) return "bf16";
  return has_any_of(name, {"half"}) || top.quantile(0.75) - top.quantile(0.25) >= least_spread_of_f16 ? "f16" : "bf16";
}

// Empty for integers. A few numbers cannot show that they are narrow.
std::string_view real_type(std::string_view sample, uint64_t bytes, std::string_view symbol) {
  constexpr size_t fewest_narrow = 8;
  if (const Lane top(sample, 7, 8); bytes % 8 == 0 && top.looks_real() && !Lane(sample, 3, 8).is_like(top))
    return top.quantile(0.1) >= 120 && top.quantile(0.9) <= 134 && !has_small_integers(sample, 8) ? "f64" : "";
  const Lane top(sample, 3, 4);
  if (bytes % 2 != 0 || !top.looks_real()) return "";
  if (bytes % 4 == 0 && (top.count() < fewest_narrow || !Lane(sample, 1, 4).is_like(top)))
    return has_small_integers(sample, 4) ? "" : "f32";
  const Lane lower_bytes(sample, 0, 2);
  const bool are_bytes = lower_bytes.is_like(top) && top.quantile(0.1) != top.quantile(0.9) &&
                         lower_bytes.quantile(0.1) != lower_bytes.quantile(0.9);
  return are_bytes ? "" : narrow_real(top, symbol);
}

}  // namespace

const ElementType& guess_type(std::string_view sample, uint64_t buffer_bytes, std::string_view symbol) {
  const std::string_view real = real_type(sample, buffer_bytes, symbol);
  return *find_element_type(!real.empty() ? real : buffer_bytes % 4 == 0 ? "i32" : "u8");
}

const ElementType& guess_type_of_number(std::string_view bytes) {
  if (bytes.size() >= sizeof(float)) {
    const ElementType& real = *find_element_type(fmt::format("f{}", 8 * bytes.size()));
    if (const double size = std::abs(real_value(real, bytes.data())); size >= 1e-12 && size <= 1e9) return real;
  }
  return *find_element_type(fmt::format("i{}", 8 * bytes.size()));
}

}  // namespace warpsweep::capture
