#include "plan/axis.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "model/text.hpp"
#include "spec/buffers.hpp"

namespace warpsweep {
namespace {

using Kind = Expression::Kind;

constexpr long double longest_range = 10e6;

Expression sms(const Location& where) { return {Kind::name, std::string(sms_name), {}, where}; }

Sides read_word(const Axis& axis, const Text& text, const std::vector<std::string>& words) {
  const auto found = std::ranges::find_if(words, [&](const std::string& word) { return same_name(word, text.text); });
  if (found != words.end()) return {constant(*found, text.where)};
  if (const std::optional<std::string> truth = truth_word_among(words, text.text))
    return {constant(*truth, text.where)};
  if (contains(words, element_type_word(text.text))) return {constant(element_type_word(text.text), text.where)};
  if (text.text.find(',') != std::string::npos) {
    text.where.fail(fmt::format("several values need brackets: write [{}]", text.text));
  }
  text.where.fail(fmt::format("unknown {} `{}`; {}", axis.name, text.text, suggest(text.text, words)));
}

// A number of a range: 4 is {4, false}, and in a grid, 4*sms is {4, true}.
std::pair<Value, bool> read_bound(const Text& text, AxisType type, const Aliases& aliases) {
  Expression bound = aliases.read(text);
  if (type == AxisType::grid) {
    bound = simplify(bound, evaluate_constant, sms_name);
    if (bound.kind == Kind::name) return {int64_t{1}, true};
    if (bound.kind == Kind::multiply && bound.operands[1].kind == Kind::name) {
      return {evaluate_constant(bound.operands[0]), true};
    }
  }
  return {evaluate_constant(bound), false};
}

}  // namespace

std::optional<std::string> truth_word_among(const std::vector<std::string>& words, const std::string& text) {
  const std::optional<bool> truth = truth_of(text);
  if (!truth || !contains(words, "true") || !contains(words, "false")) return {};
  return *truth ? "true" : "false";
}

AxisValues::AxisValues(const Axis& axis, AxisType type, const std::vector<std::string>& words, const Aliases& aliases)
    : type_(type) {
  for (const auto& item : axis.items) {
    if (const auto* range = std::get_if<Range>(&item)) {
      if (type == AxisType::word) range->from.where.fail(fmt::format("`{}` takes words, not a range", axis.name));
      add_range(*range, type, aliases);
      continue;
    }
    const Text& text = std::get<Text>(item);
    if (type == AxisType::word) {
      add(read_word(axis, text, words), {}, 1);
    } else if (type == AxisType::number) {
      add({aliases.read(text)}, {}, 1);
    } else if (type == AxisType::grid && same_name(text.text, "auto")) {
      add({constant("auto", text.where)}, {}, 1);
    } else {
      add(aliases.read_shape(text), {}, 1);
    }
  }
}

void AxisValues::add(Sides sides, std::optional<Progression> progression, uint64_t count) {
  const uint64_t begin = items_.empty() ? 0 : size();
  if (begin + count > UINT32_MAX) sides.front().where.fail("this axis has more than 4 billion values");
  items_.push_back({std::move(sides), std::move(progression), begin, begin + count});
}

void AxisValues::add_range(const Range& range, AxisType type, const Aliases& aliases) {
  const auto [from, per_sm] = read_bound(range.from, type, aliases);
  const auto [to, to_per_sm] = read_bound(range.to, type, aliases);
  const auto [by, by_per_sm] = read_bound(range.by, type, aliases);
  if (to_per_sm != per_sm || by_per_sm != (per_sm && !range.geometric)) {
    range.from.where.fail("in a range over `sms`, `from`, `to` and any `step` must all be multiples of it");
  }
  const auto wide = [](const Value& value, const Text& text) {
    const auto* integer = std::get_if<int64_t>(&value);
    return integer != nullptr ? static_cast<long double>(*integer) : to_real(value, text.where, "each part of a range");
  };
  const long double first = wide(from, range.from);
  const long double last = wide(to, range.to);
  const long double stride = wide(by, range.by);
  if (last < first) range.to.where.fail("a range counts up, so `to` cannot be below `from`");
  if (range.geometric && first <= 0) range.from.where.fail("with `times`, `from` must be above 0");
  if (stride <= (range.geometric ? 1 : 0)) {
    range.by.where.fail(range.geometric ? "`times` must be above 1" : "`step` must be above 0");
  }

  const long double steps = range.geometric ? std::log(last / first) / std::log(stride) : (last - first) / stride;
  if (steps >= longest_range) range.to.where.fail("this range has more than 10 million values");
  // Rounding may leave `steps` just short of a last value that belongs, or a last value just beyond `to`.
  auto count = static_cast<uint64_t>(steps + 1e-6L) + 1;
  const bool whole = std::holds_alternative<int64_t>(from) && std::holds_alternative<int64_t>(by);
  const auto taken = static_cast<long double>(count - 1);
  const long double reached = range.geometric ? first * std::pow(stride, taken) : first + stride * taken;
  if (reached - last > (whole ? 0.5L : 1e-12L * std::max(std::abs(first), std::abs(last)))) --count;
  if (whole && last > std::numeric_limits<int64_t>::max()) range.to.where.fail("`to` does not fit in 64 bits");
  Expression side = constant(from, range.from.where);
  if (per_sm) side = {Kind::multiply, {}, {side, sms(side.where)}, side.where};
  add({side}, Progression{from, by, range.geometric, per_sm}, count);
}

Value AxisValues::term(const Progression& progression, uint64_t index) {
  const auto* from = std::get_if<int64_t>(&progression.from);
  const auto* by = std::get_if<int64_t>(&progression.by);
  if (from != nullptr && by != nullptr) {
    if (!progression.geometric)
      return static_cast<int64_t>(static_cast<uint64_t>(*from) + index * static_cast<uint64_t>(*by));
    int64_t value = *from;
    for (uint64_t i = 0; i < index; ++i) value *= *by;
    return value;
  }
  const double first = to_real(progression.from, {}, "");
  const double stride = to_real(progression.by, {}, "");
  const auto taken = static_cast<double>(index);
  const double value = progression.geometric ? first * std::pow(stride, taken) : first + stride * taken;
  // The third of 0.1, 0.2, 0.3 must be the 0.3 that a person would type, and the middle of -0.3 to 0.3 must be 0.
  if (!progression.geometric && std::abs(value) < 1e-9 * stride) return 0.0;
  return std::strtod(fmt::format("{:.12g}", value).c_str(), nullptr);
}

const AxisValues::Item& AxisValues::item_at(uint32_t index) const {
  return *std::ranges::upper_bound(items_, index, {}, &Item::end);
}

Sides AxisValues::at(uint32_t index) const {
  const Item& item = item_at(index);
  Sides sides = item.sides;
  if (const std::optional<Progression>& progression = item.progression)
    (progression->per_sm ? sides[0].operands[0] : sides[0]).value = term(*progression, index - item.begin);
  return sides;
}

void AxisValues::evaluate_at(uint32_t index, const Lookup& lookup, std::vector<Value>& sides) const {
  const Item& item = item_at(index);
  if (type_ == AxisType::grid) {
    sides = item.progression ? evaluate_grid(at(index), lookup) : evaluate_grid(item.sides, lookup);
    return;
  }
  sides.resize(item.sides.size());
  for (size_t i = 0; i < sides.size(); ++i)
    sides[i] = item.progression ? term(*item.progression, index - item.begin) : evaluate(item.sides[i], lookup);
}

uint64_t AxisValues::node_count() const {
  uint64_t most = 0;
  for (const Item& item : items_) {
    uint64_t count = 0;
    for (const Expression& side : item.sides) count += count_nodes(side);
    most = std::max(most, count);
  }
  return most;
}

std::vector<const Expression*> AxisValues::names() const {
  std::vector<const Expression*> names;
  for (const Item& item : items_) {
    for (const Expression& side : item.sides) {
      const auto found = names_in(side);
      names.insert(names.end(), found.begin(), found.end());
    }
  }
  return names;
}

std::vector<Value> evaluate_grid(const Sides& sides, const Lookup& lookup) {
  std::vector<Value> values;
  std::vector<std::string> texts;
  bool needs_device = false;
  for (const Expression& side : sides) {
    const Expression simple = simplify(side, lookup, sms_name);
    needs_device |= simple.kind != Kind::constant;
    values.push_back(simple.value);
    texts.push_back(to_text(simple));
  }
  if (!needs_device) return values;
  while (texts.back() == "1") texts.pop_back();
  return {join(texts, " x ")};
}

std::string shape_text(const std::vector<Value>& sides, AxisType type, const Location& where) {
  if (type == AxisType::grid && is_word(sides.front())) return to_text(sides.front());
  return to_text(to_shape(sides, where, type == AxisType::grid ? "`grid`" : "`block`"));
}

Value checked_value(const Parameter& parameter, const Value& value, const Location& where) {
  if (takes_words(parameter)) return value;
  const std::string what = "`" + parameter.name + "`";
  Value typed = value;
  if (std::holds_alternative<int64_t>(parameter.preset)) {
    typed = to_integer(value, where, what);
  } else {
    typed = to_real(value, where, what) + 0.0;  // Adding zero turns -0 into 0, so that the two are one case.
  }
  const auto refuse = [&](const std::string& wanted) {
    where.fail(fmt::format("{} must be {}, not {}", what, wanted, to_text(typed)));
  };
  if (parameter.min && typed < *parameter.min) refuse("at least " + to_text(*parameter.min));
  if (parameter.max && typed > *parameter.max) refuse("at most " + to_text(*parameter.max));
  if (!parameter.choices.empty() && !contains(parameter.choices, typed)) {
    refuse("one of " + join(choice_texts(parameter), ", "));
  }
  return typed;
}

}  // namespace warpsweep
