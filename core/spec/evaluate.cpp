// Expression to Value.
#include <fmt/format.h>

#include <cmath>
#include <limits>

#include "model/element_type.hpp"
#include "model/text.hpp"
#include "spec/buffers.hpp"
#include "spec/expression.hpp"

namespace warpsweep {
namespace {

using Kind = Expression::Kind;

// From here up a double has no bit left for a fraction, so it may have lost one.
constexpr double largest_sure_whole = 0x1p52;

int64_t truth(bool holds) { return holds ? 1 : 0; }

[[noreturn]] void overflow(const Expression& at) { at.where.fail("the result does not fit in 64 bits"); }

// A long double holds every int64_t and every double.
long double widened(const Value& value, const Expression& at) {
  if (const auto* integer = std::get_if<int64_t>(&value)) return static_cast<long double>(*integer);
  return to_real(value, at.where, "an operand");
}

int64_t multiplied(int64_t a, int64_t b, const Expression& at) {
  int64_t product = 0;
  if (__builtin_mul_overflow(a, b, &product)) overflow(at);
  return product;
}

int64_t raised(int64_t base, int64_t exponent, const Expression& at) {
  int64_t result = 1;
  while (exponent > 0) {
    if (exponent % 2 == 1) result = multiplied(result, base, at);
    exponent /= 2;
    if (exponent > 0) base = multiplied(base, base, at);
  }
  return result;
}

// Empty where the result is not an integer.
std::optional<int64_t> integer_arithmetic(Kind kind, int64_t a, int64_t b, const Expression& at) {
  int64_t result = 0;
  switch (kind) {
    case Kind::add:
      if (__builtin_add_overflow(a, b, &result)) overflow(at);
      return result;
    case Kind::subtract:
      if (__builtin_sub_overflow(a, b, &result)) overflow(at);
      return result;
    case Kind::multiply: return multiplied(a, b, at);
    case Kind::divide:
      if (b == -1) return multiplied(a, b, at);
      return a % b == 0 ? std::optional(a / b) : std::nullopt;
    case Kind::remainder: return b == -1 ? 0 : a % b;
    default: return b >= 0 ? std::optional(raised(a, b, at)) : std::nullopt;
  }
}

double real_arithmetic(Kind kind, double a, double b) {
  switch (kind) {
    case Kind::add: return a + b;
    case Kind::subtract: return a - b;
    case Kind::multiply: return a * b;
    case Kind::divide: return a / b;
    case Kind::remainder: return std::fmod(a, b);
    default: return std::pow(a, b);
  }
}

Value arithmetic(Kind kind, const Value& a, const Value& b, const Expression& at) {
  const double left = to_real(a, at.where, "an operand");
  const double right = to_real(b, at.where, "an operand");
  if ((kind == Kind::divide || kind == Kind::remainder) && right == 0) at.where.fail("division by zero");
  if (std::holds_alternative<int64_t>(a) && std::holds_alternative<int64_t>(b)) {
    if (const auto exact = integer_arithmetic(kind, std::get<int64_t>(a), std::get<int64_t>(b), at)) return *exact;
  }
  const double result = real_arithmetic(kind, left, right);
  if (!std::isfinite(result)) at.where.fail("the result is not a finite number");
  return result;
}

Value shifted(const Value& a, const Value& b, const Expression& at) {
  const int64_t value = to_integer(a, at.where, "a shifted value");
  const int64_t places = to_integer(b, at.where, "a shift");
  if (places < 0) at.where.fail("a shift cannot be negative");
  if (at.kind == Kind::shift_right) return value >> std::min<int64_t>(places, 63);
  if (value == 0) return value;
  // In two steps, since -1 << 63 fits and 2^63 does not.
  return multiplied(multiplied(value, raised(2, places / 2, at), at), raised(2, places - places / 2, at), at);
}

Value rounded(const Value& value, const Expression& at) {
  if (std::holds_alternative<int64_t>(value)) return value;
  const double real = to_real(value, at.where, "an operand");
  return to_integer(at.kind == Kind::ceil ? std::ceil(real) : std::floor(real), at.where, "the result");
}

Value bytes_of_type(const Value& word, const Expression& at) {
  const ElementType* type = find_element_type(element_type_word(to_text(word)));
  if (type == nullptr) at.where.fail(fmt::format("`sizeof` takes a type such as f32, and this is `{}`", to_text(word)));
  return int64_t{type->bytes};
}

bool equal(const Value& a, const Value& b, const Expression& at) {
  const auto* left = std::get_if<std::string>(&a);
  const auto* right = std::get_if<std::string>(&b);
  if ((left == nullptr) != (right == nullptr)) {
    if (const std::optional<bool> holds = truth_of(left != nullptr ? *left : *right))
      return widened(left != nullptr ? b : a, at) == truth(*holds);
    at.where.fail(
        fmt::format("`{}` and `{}` cannot be compared: one is a word, and one a number", to_text(a), to_text(b)));
  }
  return left != nullptr ? same_name(*left, *right) : widened(a, at) == widened(b, at);
}

Value binary(const Value& a, const Value& b, const Expression& at) {
  switch (at.kind) {
    case Kind::shift_left:
    case Kind::shift_right: return shifted(a, b, at);
    case Kind::min: return widened(b, at) < widened(a, at) ? b : a;
    case Kind::max: return widened(b, at) > widened(a, at) ? b : a;
    case Kind::equal: return truth(equal(a, b, at));
    case Kind::not_equal: return truth(!equal(a, b, at));
    case Kind::less: return truth(widened(a, at) < widened(b, at));
    case Kind::less_equal: return truth(widened(a, at) <= widened(b, at));
    case Kind::greater: return truth(widened(a, at) > widened(b, at));
    case Kind::greater_equal: return truth(widened(a, at) >= widened(b, at));
    default: return arithmetic(at.kind, a, b, at);
  }
}

}  // namespace

Value evaluate(const Expression& expression, const Lookup& lookup) {
  if (expression.kind == Kind::constant) return expression.value;
  if (expression.kind == Kind::name) return lookup(expression);

  static const Value zero = int64_t{0};
  Value value = evaluate(expression.operands.front(), lookup);
  switch (expression.kind) {
    case Kind::negate: return arithmetic(Kind::subtract, zero, value, expression);
    case Kind::abs: return widened(value, expression) < 0 ? arithmetic(Kind::subtract, zero, value, expression) : value;
    case Kind::ceil:
    case Kind::floor: return rounded(value, expression);
    case Kind::sqrt: return arithmetic(Kind::power, value, 0.5, expression);
    case Kind::size_of: return bytes_of_type(value, expression);
    case Kind::logical_not: return truth(value == zero);
    case Kind::logical_and: return value == zero ? value : evaluate(expression.operands.back(), lookup);
    case Kind::logical_or: return value != zero ? value : evaluate(expression.operands.back(), lookup);
    default:
      if (expression.operands.size() == 2)
        return binary(value, evaluate(expression.operands.back(), lookup), expression);
      for (size_t i = 1; i < expression.operands.size(); ++i) {
        value = binary(value, evaluate(expression.operands[i], lookup), expression);
      }
      return value;
  }
}

Value evaluate_constant(const Expression& expression) {
  return evaluate(expression, [](const Expression& name) -> Value {
    name.where.fail(fmt::format("a number belongs here, and `{}` is a name", name.name()));
  });
}

double to_real(const Value& value, const Location& where, std::string_view what) {
  if (const auto* integer = std::get_if<int64_t>(&value)) return static_cast<double>(*integer);
  if (const auto* real = std::get_if<double>(&value)) return *real;
  where.fail(fmt::format("{} must be a number, and `{}` is a word", what, to_text(value)));
}

int64_t to_integer(const Value& value, const Location& where, std::string_view what) {
  if (const auto* integer = std::get_if<int64_t>(&value)) return *integer;
  const double real = to_real(value, where, what);
  if (std::abs(real) >= largest_sure_whole) {
    where.fail(fmt::format("{} must be an exact 64-bit integer, and {} is not one", what, real));
  }
  if (real != std::floor(real)) {
    where.fail(fmt::format("{} must be a whole number, not {}; round it with ceil() or floor()", what, real));
  }
  return static_cast<int64_t>(real);
}

Dim3 to_shape(const std::vector<Value>& sides, const Location& where, std::string_view what) {
  const auto side = [&](size_t i) {
    const int64_t count = i < sides.size() ? to_integer(sides[i], where, what) : 1;
    if (count < 1) where.fail(fmt::format("each side of {} must be at least 1, not {}", what, count));
    return static_cast<uint64_t>(count);
  };
  return {side(0), side(1), side(2)};
}

}  // namespace warpsweep
