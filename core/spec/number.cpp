#include "spec/number.hpp"

#include <fmt/format.h>

#include <array>
#include <cctype>
#include <charconv>
#include <cmath>

#include "model/text.hpp"

namespace warpsweep {
namespace {

bool is_digit(std::string_view text, size_t at) { return at < text.size() && text[at] >= '0' && text[at] <= '9'; }

// Digits, with single underscores between them.
std::string read_digits(std::string_view text, size_t& at) {
  std::string digits;
  while (is_digit(text, at)) {
    digits += text[at++];
    if (is_digit(text, at + 1) && text[at] == '_') ++at;
  }
  return digits;
}

int read_exponent(const Text& source, size_t& at) {
  const std::string_view text = source.text;
  if (at >= text.size() || (text[at] != 'e' && text[at] != 'E')) return 0;
  const bool is_signed = at + 1 < text.size() && (text[at + 1] == '+' || text[at + 1] == '-');
  size_t next = at + (is_signed ? 2 : 1);
  const std::string digits = read_digits(text, next);
  if (digits.empty()) return 0;
  if (digits.size() > 3) source.at(at).fail("this exponent is too large");
  const int sign = is_signed && text[at + 1] == '-' ? -1 : 1;
  at = next;
  return sign * std::stoi(digits);
}

// The power of two that a suffix such as Mi or MiB stands for.
int read_suffix(const Text& source, size_t& at) {
  const std::string_view text = source.text;
  const size_t start = std::min(text.find_first_not_of(' ', at), text.size());
  size_t end = start;
  while (end < text.size() && std::isalpha(static_cast<unsigned char>(text[end])) != 0 &&
         lower(text.substr(end, 1)) != "x") {
    ++end;
  }
  const std::string suffix = lower(text.substr(start, end - start));
  int power = 0;
  for (const std::string prefix : {"k", "m", "g", "t"}) {
    ++power;
    if (suffix == prefix + "i" || suffix == prefix + "ib") {
      at = end;
      return 10 * power;
    }
    if (suffix == prefix || suffix == prefix + "b") {
      source.at(start).fail(fmt::format("`{}` could mean 2^{} or 10^{}; write {}i or e{}",
                                        text.substr(start, end - start), 10 * power, 3 * power,
                                        char(std::toupper(prefix[0])), 3 * power));
    }
  }
  return 0;
}

// The `f` of 0.5f or the `u` of 16u, which say nothing here.
void skip_type_suffix(std::string_view text, size_t& at) {
  size_t end = at;
  while (end < text.size() && std::isalnum(static_cast<unsigned char>(text[end])) != 0) ++end;
  if (contains(std::array{"f", "u", "l", "ul", "ll", "ull"}, lower(text.substr(at, end - at)))) at = end;
}

// digits * 10^exponent * 2^shift, if that is a whole number that fits.
std::optional<int64_t> exact_integer(const std::string& digits, int exponent, int shift) {
  int64_t value = 0;
  if (std::from_chars(digits.data(), digits.data() + digits.size(), value).ec != std::errc{}) return {};
  if (__builtin_mul_overflow(value, int64_t{1} << shift, &value)) return {};
  for (; exponent > 0; --exponent) {
    if (__builtin_mul_overflow(value, 10, &value)) return {};
  }
  for (; exponent < 0; ++exponent) {
    if (value % 10 != 0) return {};
    value /= 10;
  }
  return value;
}

// Empty unless a number such as 0x40 starts here.
std::optional<int64_t> read_hexadecimal(const Text& source, size_t& at) {
  const std::string_view text = source.text;
  if (lower(text.substr(at, 2)) != "0x" || at + 2 == text.size() ||
      std::isxdigit(static_cast<unsigned char>(text[at + 2])) == 0)
    return {};
  int64_t value = 0;
  const auto [end, error] = std::from_chars(text.data() + at + 2, text.data() + text.size(), value, 16);
  if (error != std::errc{}) source.at(at).fail("this number does not fit in 64 bits");
  at = static_cast<size_t>(end - text.data());
  skip_type_suffix(text, at);
  return value;
}

}  // namespace

Value read_number(const Text& source, size_t& offset) {
  if (const std::optional<int64_t> hexadecimal = read_hexadecimal(source, offset)) return *hexadecimal;
  const std::string_view text = source.text;
  const size_t start = offset;
  std::string digits = read_digits(text, offset);
  int exponent = 0;
  if (offset < text.size() && text[offset] == '.') {
    const std::string fraction = read_digits(text, ++offset);
    digits += fraction;
    exponent = -static_cast<int>(fraction.size());
  }
  if (digits.empty()) source.at(start).fail("a number needs a digit");
  exponent += read_exponent(source, offset);
  const bool written_whole = text.substr(start, offset - start).find_first_of(".eE") == std::string_view::npos;
  skip_type_suffix(text, offset);
  const int shift = read_suffix(source, offset);

  if (const auto integer = exact_integer(digits, exponent, shift)) return *integer;
  const std::string plain = fmt::format("{}e{}", digits, exponent);
  double real = 0;
  const bool read = std::from_chars(plain.data(), plain.data() + plain.size(), real).ec == std::errc{};
  real = std::ldexp(real, shift);
  if (written_whole || !read || !std::isfinite(real)) {
    source.at(start).fail(fmt::format("`{}` does not fit in 64 bits", text.substr(start, offset - start)));
  }
  return real;
}

}  // namespace warpsweep
