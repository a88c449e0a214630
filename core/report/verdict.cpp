#include "report/verdict.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "model/text.hpp"
#include "report/layout.hpp"

namespace warpsweep {
namespace {

using Kind = Expression::Kind;

constexpr std::array<std::string_view, 4> rates{"bandwidth", "peak_fraction", "item_rate", "flop_rate"};

std::string metric_text(const std::string& name, double value) {
  if (name == "time" || name == "time_low" || name == "time_high") return time_text(value);
  if (name == "bandwidth") return fmt::format("{:.4g} GB/s", value / 1e9);
  return value == std::floor(value) && std::abs(value) < 1e15 ? fmt::format("{:.0f}", value)
                                                              : fmt::format("{:.4g}", value);
}

// A comparison is judged only if it comes out the same wherever in its interval each time lies.
class Judge {
 public:
  Judge(const Claim& claim, const std::vector<const Record*>& cases, const Settings& params)
      : claim_(&claim), cases_(&cases), params_(&params) {}

  Verdict judge(const Expression& condition) {
    if (condition.kind < Kind::logical_and) return compare(condition);
    const Verdict first = judge(condition.operands.front());
    if (condition.kind == Kind::logical_not) return static_cast<Verdict>(2 - static_cast<int>(first));
    if (condition.kind == Kind::logical_and)
      return first == Verdict::fails ? first : std::max(first, judge(condition.operands.back()));
    return first == Verdict::holds ? first : std::min(first, judge(condition.operands.back()));
  }

  // Why a comparison was not judged.
  [[nodiscard]] const std::string& doubt() const { return doubt_; }

 private:
  Verdict compare(const Expression& comparison) {
    try {
      const bool at_medians = evaluate(comparison, lookup({})) != Value(int64_t{0});
      if (is_sure(comparison)) return at_medians ? Verdict::holds : Verdict::fails;
      doubt_ = "too close to call, within the times' intervals";
    } catch (const UserError& error) {
      const std::string_view message = error.what();
      doubt_ = message.substr(message.find(": ") + 2);
    }
    return Verdict::not_judged;
  }

  [[nodiscard]] bool is_sure(const Expression& comparison) const {
    if (std::holds_alternative<std::string>(evaluate(comparison.operands.front(), lookup({})))) return true;
    std::set<int> signs;
    for (unsigned corner = 0; corner < 1U << cases_->size(); ++corner) {
      const auto side = [&](const Expression& operand) {
        return to_real(evaluate(operand, lookup(corner)), operand.where, "each side");
      };
      const double difference = side(comparison.operands.front()) - side(comparison.operands.back());
      signs.insert(static_cast<int>(difference > 0) - static_cast<int>(difference < 0));
    }
    return signs.size() == 1;
  }

  // Bit i of `corner` picks an end of case i's interval. Two selectors that found one case share the first's bit.
  [[nodiscard]] Lookup lookup(std::optional<unsigned> corner) const {
    return [this, corner](const Expression& name) -> Value {
      const auto* index = std::get_if<int64_t>(&name.value);
      if (index == nullptr) {
        const Setting* param = find_named(*params_, name.name());
        if (param == nullptr) name.where.fail(fmt::format("this problem has no `{}`", name.name()));
        return param->value;
      }
      const Reading& reading = claim_->readings[static_cast<size_t>(*index)];
      const Record* record = (*cases_)[reading.selector];
      const Outcome& outcome = record->outcome;
      const std::optional<double> value = outcome.metric(reading.metric);
      if (!value) name.where.fail(fmt::format("`{}` has no {} on this device", record->which.variant, reading.metric));
      const std::optional<double> time = outcome.metric("time");
      if (!corner || !time) return *value;
      const bool is_high = (*corner >> (std::ranges::find(*cases_, record) - cases_->begin()) & 1) != 0;
      const double end = outcome.metric(is_high ? "time_high" : "time_low").value_or(*time);
      return reading.metric == "time" ? end : contains(rates, reading.metric) ? *value * *time / end : *value;
    };
  }

  const Claim* claim_;
  const std::vector<const Record*>* cases_;
  const Settings* params_;
  std::string doubt_;
};

// Empty if there is no number at all.
std::string with_numbers(const Claim& claim, const std::vector<const Record*>& cases) {
  std::string text = claim.text;
  for (auto reading = claim.readings.rbegin(); reading != claim.readings.rend(); ++reading) {
    if (const std::optional<double> value = cases[reading->selector]->outcome.metric(reading->metric))
      text.replace(reading->offset, reading->length, metric_text(reading->metric, *value));
  }
  return text == claim.text ? "" : text;
}

}  // namespace

Ruling rule(const Claim& claim, const std::vector<const Record*>& cases, const Settings& params) {
  Judge judge(claim, cases, params);
  const Verdict verdict = judge.judge(claim.condition);
  const std::string numbers = with_numbers(claim, cases);
  if (verdict != Verdict::not_judged) return {verdict, numbers.empty() ? "by its parameters alone" : numbers};
  return {verdict, numbers.empty() ? judge.doubt() : numbers + ": " + judge.doubt()};
}

}  // namespace warpsweep
