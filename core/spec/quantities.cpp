#include "spec/quantities.hpp"

#include <fmt/format.h>

#include <map>

#include "model/text.hpp"
#include "spec/expression.hpp"

namespace warpsweep {

std::pair<double, std::string> read_quantity(const Text& value, const Text& key) {
  const size_t end = value.text.find_last_of("0123456789") + 1;
  if (end == 0) value.where.fail(fmt::format("`{}` needs a number, and `{}` has none", key.text, value.text));
  const Value number = evaluate_constant(parse_expression({value.text.substr(0, end), value.where}));
  const double amount = to_real(number, value.where, key.text);
  if (amount <= 0) value.where.fail(fmt::format("`{}` must be above zero", key.text));
  return {amount, lower(trimmed(value.text.substr(end)))};
}

double read_seconds(const Text& value, const Text& key) {
  static const std::map<std::string, double> units{{"", 1},   {"ms", 1e-3}, {"s", 1},   {"sec", 1},
                                                   {"m", 60}, {"min", 60},  {"h", 3600}};
  const auto [amount, unit] = read_quantity(value, key);
  const auto found = units.find(unit);
  if (found == units.end()) value.where.fail(fmt::format("unknown unit `{}`; choose from ms, s, min, h", unit));
  return amount * found->second;
}

size_t read_choice(const Text& value, std::string_view what, std::span<const std::string_view> names) {
  const auto found = std::ranges::find(names, lower(value.text));
  if (found == names.end())
    value.where.fail(
        fmt::format("unknown {} `{}`; {}", what, value.text, suggest(value.text, {names.begin(), names.end()})));
  return static_cast<size_t>(found - names.begin());
}

}  // namespace warpsweep
