#include "ship/cpp_text.hpp"

#include <fmt/format.h>

#include <array>
#include <cctype>
#include <map>

#include "model/text.hpp"

namespace warpsweep {
namespace {

using Kind = Expression::Kind;

// C++'s keywords, and the macros and namespaces that any program may have.
constexpr std::string_view reserved_words =
    " alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t char32_t class "
    "co_await"
    " co_return co_yield compl concept const const_cast consteval constexpr constinit continue decltype default delete "
    "do"
    " double dynamic_cast else enum explicit export extern false float for friend goto if inline int long mutable"
    " namespace new noexcept not not_eq nullptr operator or or_eq private protected public register reinterpret_cast"
    " requires return short signed sizeof static static_assert static_cast struct switch template this thread_local "
    "throw"
    " true try typedef typeid typename typeof union unsigned using virtual void volatile wchar_t while xor xor_eq"
    " BUFSIZ EOF INFINITY NAN NULL dim3 errno linux size_t std stderr stdin stdout unix ";

// How each operator is written with its operands. One that takes more than two is applied from the left.
std::string_view pattern_of(Kind kind) {
  static const std::map<Kind, std::string_view> patterns{{Kind::negate, "(-{})"},
                                                         {Kind::add, "({} + {})"},
                                                         {Kind::subtract, "({} - {})"},
                                                         {Kind::multiply, "({} * {})"},
                                                         {Kind::divide, "({} / {})"},
                                                         {Kind::remainder, "std::fmod({}, {})"},
                                                         {Kind::power, "std::pow({}, {})"},
                                                         {Kind::shift_left, "({} * std::exp2({}))"},
                                                         {Kind::shift_right, "std::floor({} / std::exp2({}))"},
                                                         {Kind::min, "std::fmin({}, {})"},
                                                         {Kind::max, "std::fmax({}, {})"},
                                                         {Kind::ceil, "std::ceil({})"},
                                                         {Kind::floor, "std::floor({})"},
                                                         {Kind::abs, "std::fabs({})"},
                                                         {Kind::sqrt, "std::sqrt({})"},
                                                         {Kind::equal, "double({} == {})"},
                                                         {Kind::not_equal, "double({} != {})"},
                                                         {Kind::less, "double({} < {})"},
                                                         {Kind::less_equal, "double({} <= {})"},
                                                         {Kind::greater, "double({} > {})"},
                                                         {Kind::greater_equal, "double({} >= {})"},
                                                         {Kind::logical_and, "double({} != 0 && {} != 0)"},
                                                         {Kind::logical_or, "double({} != 0 || {} != 0)"},
                                                         {Kind::logical_not, "double({} == 0)"}};
  return patterns.at(kind);
}

}  // namespace

// An escape has all three digits only where a digit follows.
std::string string_literal(std::string_view text) {
  std::string literal = "\"";
  for (size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    const bool digit_follows = i + 1 < text.size() && text[i + 1] >= '0' && text[i + 1] <= '9';
    literal += c < ' ' || c > '~' || c == '"' || c == '\\' || c == '?'
                   ? fmt::format("\\{:0{}o}", static_cast<unsigned char>(c), digit_follows ? 3 : 1)
                   : std::string(1, c);
  }
  return literal + '"';
}

std::string real_literal(double value) {
  const std::string text = fmt::format("{}", value);
  return text.find_first_of(".e") == text.npos ? text + ".0" : text;
}

std::string_view cpp_type(const Value& value) {
  return std::array{"long long", "double", "const char*"}.at(value.index());
}

std::string Identifiers::add(std::string name) {
  std::ranges::replace_if(
      name, [](unsigned char c) { return std::isalnum(c) == 0; }, '_');
  if (!is_identifier(name)) name = fmt::format("_{}", name);
  while (reserved_words.find(fmt::format(" {} ", name)) != std::string_view::npos || !taken_.insert(name).second)
    name += '_';
  return name;
}

std::string formula_text(const Expression& formula, const std::function<std::string(const Expression&)>& name_text) {
  if (formula.kind == Kind::name) return name_text(formula);
  if (formula.kind == Kind::constant) {
    // A word is left in a formula only where a number is compared with `true` or `false`.
    const auto* word = std::get_if<std::string>(&formula.value);
    const double value =
        word != nullptr ? static_cast<double>(truth_of(*word) == true) : to_real(formula.value, {}, "");
    return value < 0 ? fmt::format("({})", real_literal(value)) : real_literal(value);
  }
  const std::string_view pattern = pattern_of(formula.kind);
  std::string text = formula_text(formula.operands.front(), name_text);
  if (std::ranges::count(pattern, '{') == 1) return fmt::format(fmt::runtime(pattern), text);
  for (size_t i = 1; i < formula.operands.size(); ++i)
    text = fmt::format(fmt::runtime(pattern), text, formula_text(formula.operands[i], name_text));
  return text;
}

}  // namespace warpsweep
