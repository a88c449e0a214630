#include "results/verdict.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "model/text.hpp"
#include "results/phrases.hpp"

namespace warpsweep {
namespace {

using Kind = Expression::Kind;

// The range of values that an expression may take, with each time anywhere in its interval.
struct Bounds {
  double low, high;
};

// Interval arithmetic. An operation's extremes lie at its operands' ends, or where an operand is zero, as for abs().
Bounds apply(const Expression& operation, const std::vector<Bounds>& operands) {
  constexpr double endless = std::numeric_limits<double>::infinity();
  const auto points = [](const Bounds& bounds) {
    return std::array{bounds.low, bounds.high, std::clamp(0.0, bounds.low, bounds.high)};
  };
  Bounds result{endless, -endless};
  for (const double first : points(operands.front())) {
    for (const double last : points(operands.back())) {
      Expression point{
          operation.kind, {}, {{Kind::constant, first, {}, {}}, {Kind::constant, last, {}, {}}}, operation.where};
      point.operands.resize(operands.size());
      const double value = to_real(evaluate_constant(point), operation.where, "a result");
      result = {std::min(result.low, value), std::max(result.high, value)};
    }
  }
  if (operation.kind == Kind::remainder && result.low != result.high)
    operation.where.fail("the remainder of a time has no bounds");
  return result;
}

// Evaluates a claim's condition on the selected records. A comparison within the times' intervals is not judged.
class Judge {
 public:
  Judge(const Claim& claim, const std::vector<Selection>& selections, const Settings& params)
      : claim_(&claim), selections_(&selections), params_(&params) {}

  // The ruling's grounds are empty where the numbers speak for themselves. A `not` is carried down to the comparisons,
  // so that negation cannot turn a missing case into a claim that holds.
  [[nodiscard]] Ruling judge(const Expression& condition, bool negated) const {
    if (condition.kind < Kind::logical_and) return compare(condition, negated);
    if (condition.kind == Kind::logical_not) return judge(condition.operands.front(), !negated);
    const Ruling first = judge(condition.operands.front(), negated);
    const Ruling second = judge(condition.operands.back(), negated);
    const bool needs_both = (condition.kind == Kind::logical_and) != negated;
    return (needs_both ? second.verdict > first.verdict : second.verdict < first.verdict) ? second : first;
  }

 private:
  [[nodiscard]] const Reading* reading_of(const Expression& name) const {
    const auto* index = std::get_if<int64_t>(&name.value);
    return name.kind == Kind::name && index != nullptr ? &claim_->readings[static_cast<size_t>(*index)] : nullptr;
  }

  [[nodiscard]] Ruling compare(const Expression& comparison, bool negated) const {
    const Ruling* lack = nullptr;
    for (const Expression* name : names_in(comparison)) {
      if (reading_of(*name) == nullptr) continue;
      const auto& [record, otherwise] = (*selections_)[reading_of(*name)->selector];
      if (record == nullptr && (lack == nullptr || std::tie(otherwise.verdict, otherwise.is_unplanned) >
                                                       std::tie(lack->verdict, lack->is_unplanned)))
        lack = &otherwise;
    }
    if (lack != nullptr) return *lack;
    try {
      const bool is_true = value_of(comparison) != Value(int64_t{0});
      if (!is_sure(comparison)) return {Verdict::not_judged, "too close to call, within the times' intervals"};
      return {is_true != negated ? Verdict::holds : Verdict::fails, ""};
    } catch (const UserError& error) {
      return {Verdict::not_judged, error.cause()};
    }
  }

  [[nodiscard]] Value value_of(const Expression& expression) const {
    return evaluate(expression, [&](const Expression& name) -> Value {
      if (const Reading* reading = reading_of(name)) {
        const Record& record = *(*selections_)[reading->selector].record;
        if (const std::optional<double> value = record.outcome.metric(reading->metric)) return *value;
        name.where.fail(fmt::format("`{}` has no {} in this run", record.which.variant, reading->metric));
      }
      const Setting* param = find_named(*params_, name.name());
      if (param == nullptr) name.where.fail(fmt::format("this problem has no `{}`", name.name()));
      return param->value;
    });
  }

  [[nodiscard]] bool is_sure(const Expression& comparison) const {
    if (is_word(value_of(comparison.operands.front()))) return true;
    const Bounds left = bounds_of(comparison.operands.front());
    const Bounds right = bounds_of(comparison.operands.back());
    return left.high < right.low || right.high < left.low || (left.low == left.high && right.low == right.high);
  }

  [[nodiscard]] Bounds bounds_of(const Expression& expression) const {
    if (expression.operands.empty()) return bounds_of_leaf(expression);
    Bounds bounds = bounds_of(expression.operands.front());
    if (expression.operands.size() == 1) return apply(expression, {bounds});
    for (size_t i = 1; i < expression.operands.size(); ++i)
      bounds = apply(expression, {bounds, bounds_of(expression.operands[i])});
    return bounds;
  }

  [[nodiscard]] Bounds bounds_of_leaf(const Expression& leaf) const {
    const double value = to_real(value_of(leaf), leaf.where, "an operand");
    const Reading* reading = reading_of(leaf);
    const MetricInfo* info = reading != nullptr ? find_runner_metric(reading->metric) : nullptr;
    if (info == nullptr || (info->name != "time" && !info->is_rate)) return {value, value};
    const Outcome& outcome = (*selections_)[reading->selector].record->outcome;
    const double time = outcome.metric("time").value_or(1);
    const Bounds times{outcome.metric("time_low").value_or(time), outcome.metric("time_high").value_or(time)};
    return info->is_rate ? Bounds{value * time / times.high, value * time / times.low} : times;
  }

  const Claim* claim_;
  const std::vector<Selection>* selections_;
  const Settings* params_;
};

// The claim's text with each metric replaced by its value. Empty if no metric has a value.
std::string with_numbers(const Claim& claim, const std::vector<Selection>& selections) {
  std::string text = claim.text;
  for (size_t i = claim.readings.size(); i-- > 0;) {
    const auto& [metric, selector, offset, length] = claim.readings[i];
    const Record* record = selections[selector].record.get();
    if (record != nullptr && record->outcome.metric(metric))
      text.replace(offset, length, metric_text(metric, *record->outcome.metric(metric)));
  }
  return text == claim.text ? "" : text;
}

}  // namespace

Ruling rule(const Claim& claim, const std::vector<Selection>& selections, const Settings& params) {
  Ruling ruling = Judge(claim, selections, params).judge(claim.condition, false);
  const std::string numbers = with_numbers(claim, selections);
  if (ruling.grounds.empty()) {
    ruling.grounds = numbers.empty() ? "by its parameters alone" : numbers;
  } else if (!numbers.empty()) {
    ruling.grounds = numbers + ": " + ruling.grounds;
  }
  return ruling;
}

}  // namespace warpsweep
