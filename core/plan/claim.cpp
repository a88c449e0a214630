#include "plan/claim.hpp"

#include <fmt/format.h>

#include <exception>

#include "model/record.hpp"
#include "model/text.hpp"
#include "plan/axis.hpp"
#include "plan/names.hpp"

namespace warpsweep {
namespace {

using Kind = Expression::Kind;
using Benchmarks = std::vector<const Benchmark*>;

std::string pinned_shape(const Axis& axis) {
  const AxisType type = axis.name == "block" ? AxisType::block : AxisType::grid;
  const Sides sides = AxisValues(axis, type, {}).at(0);
  const Lookup no_names = [](const Expression& name) -> Value {
    name.where.fail(fmt::format("a pin takes a constant, and `{}` is a name", name.name()));
  };
  std::vector<Value> values;
  if (type == AxisType::grid) values = evaluate_grid(sides, no_names);
  for (size_t i = 0; type == AxisType::block && i < sides.size(); ++i) values.push_back(evaluate(sides[i], no_names));
  return shape_text(values, type, sides.front().where);
}

std::string pinned_value(const Expression& pin, const Benchmark& benchmark, const Variant& variant) {
  const Text value{pin.operands.front().name(), pin.operands.front().where};
  const Axis axis{pin.name(), pin.where, {value}};
  const bool has_shape = variant.launch_kind != LaunchKind::own;
  if (has_shape && (axis.name == "block" || axis.name == "grid")) return pinned_shape(axis);
  const Parameter* parameter = find_named(benchmark.params, axis.name);
  if (parameter == nullptr) parameter = find_named(variant.knobs, axis.name);
  if (parameter == nullptr) {
    std::vector<std::string> known = names_of(benchmark.params);
    for (const Parameter& knob : variant.knobs) known.push_back(knob.name);
    if (has_shape) known.insert(known.end(), {"block", "grid"});
    known.emplace_back("benchmark");
    pin.where.fail(fmt::format("`{}` has no axis `{}`; {}", variant.name, axis.name, suggest(axis.name, known)));
  }
  const AxisValues values(axis, takes_words(*parameter) ? AxisType::word : AxisType::number, choice_texts(*parameter));
  return to_text(checked_value(*parameter, evaluate_constant(values.at(0).front()), value.where));
}

// Those that a `benchmark=` pin leaves.
Benchmarks pinned_benchmarks(const Expression& metric, const Benchmarks& benchmarks) {
  const auto pin = std::find_if(metric.operands.begin() + 1, metric.operands.end(),
                                [](const Expression& one) { return one.name() == "benchmark"; });
  if (pin == metric.operands.end()) return benchmarks;
  const Expression& name = pin->operands.front();
  std::vector<std::string> known;
  for (const Benchmark* benchmark : benchmarks) {
    if (same_name(benchmark->name, name.name())) return {benchmark};
    if (!contains(known, benchmark->name)) known.push_back(benchmark->name);
  }
  name.where.fail(fmt::format("the sweep has no benchmark `{}`; {}", name.name(), suggest(name.name(), known)));
}

Pins read_pins(const Expression& metric, const Benchmark& benchmark, const Variant& variant) {
  Pins pins;
  for (size_t i = 1; i < metric.operands.size(); ++i) {
    Expression pin = metric.operands[i];
    // A macro goes by its short name, unless another axis has that.
    const std::string macro = std::string(macro_prefix) + pin.name();
    if (!contains(axis_names(benchmark), pin.name()) && contains(axis_names(benchmark), macro)) pin.value = macro;
    const std::string value = pin.name() == "benchmark" ? benchmark.name : pinned_value(pin, benchmark, variant);
    if (!pins.emplace(pin.name(), value).second) pin.where.fail(fmt::format("`{}` is pinned twice", pin.name()));
  }
  return pins;
}

// Pins that do not suit one benchmark only leave it out, so long as they suit another.
Selector read_selector(const Expression& metric, const Benchmarks& benchmarks) {
  const Expression& name = metric.operands.front();
  Selector selector{name.name(), {}};
  std::exception_ptr objection;
  for (const Benchmark* benchmark : benchmarks) {
    const Variant* variant = find_named(benchmark->variants, selector.variant);
    try {
      if (variant != nullptr) selector.pins.emplace(benchmark->name, read_pins(metric, *benchmark, *variant));
    } catch (const UserError&) {
      if (!objection) objection = std::current_exception();
    }
  }
  if (!selector.pins.empty()) return selector;
  if (objection) std::rethrow_exception(objection);
  name.where.fail(
      fmt::format("unknown variant `{}`; {}", name.name(), suggest(name.name(), variant_names(benchmarks))));
}

size_t length_of_call(std::string_view text) {
  size_t end = text.find('(') + 1;
  for (int depth = 1; depth > 0 && end < text.size(); ++end)
    depth += static_cast<int>(text[end] == '(') - static_cast<int>(text[end] == ')');
  return end;
}

void take_readings(Expression& expression, Claim& claim, const Text& text, const Benchmarks& benchmarks) {
  if (expression.kind != Kind::metric) {
    for (Expression& operand : expression.operands) take_readings(operand, claim, text, benchmarks);
    return;
  }
  const std::string metric = metric_named({expression.name(), expression.where}, benchmarks);
  const Selector selector = read_selector(expression, pinned_benchmarks(expression, benchmarks));
  const auto index = static_cast<size_t>(std::ranges::find(claim.selectors, selector) - claim.selectors.begin());

  if (index == claim.selectors.size()) claim.selectors.push_back(selector);
  const auto offset = static_cast<size_t>(expression.where.column - text.where.column);
  claim.readings.push_back({metric, index, offset, length_of_call(std::string_view(text.text).substr(offset))});
  expression = {Kind::name, static_cast<int64_t>(claim.readings.size() - 1), {}, expression.where};
}

// Whether the claim can be about this benchmark's task.
bool suits(const Claim& claim, const std::vector<std::string>& parameters, const Benchmark& benchmark,
           const Benchmarks& all) {
  const auto has_cases = [&](const Selector& selector) {
    return std::ranges::any_of(all, [&](const Benchmark* one) {
      return same_name(one->task, benchmark.task) && selector.pins.contains(one->name);
    });
  };
  const auto is_declared = [&](const std::string& name) { return find_named(benchmark.params, name) != nullptr; };
  return std::ranges::all_of(claim.selectors, has_cases) && std::ranges::all_of(parameters, is_declared);
}

}  // namespace

bool Selector::matches(const Case& which) const {
  const auto found = pins.find(which.problem->benchmark);
  if (found == pins.end() || !same_name(which.variant, variant)) return false;
  return std::ranges::all_of(found->second, [&](const auto& pin) {
    const auto& [axis, value] = pin;
    if (axis == "benchmark") return true;
    if (axis == "block" || axis == "grid")
      return which.launch && value == (axis == "block" ? which.launch->block : which.launch->grid);
    const Setting* setting = find_named(which.problem->params, axis);
    if (setting == nullptr) setting = find_named(which.knobs, axis);
    return setting != nullptr && to_text(setting->value) == value;
  });
}

bool Claim::always_pins(const std::string& parameter) const {
  return std::ranges::all_of(
      selectors, [&](const Selector& selector) { return selector.pins.begin()->second.contains(lower(parameter)); });
}

std::string metric_named(const Text& metric, const Benchmarks& benchmarks) {
  if (is_hardware_counter(metric.text)) return lower(metric.text);
  std::vector<std::string> known;
  for (const MetricInfo& info : runner_metrics()) known.emplace_back(info.name);
  for (const Benchmark* benchmark : benchmarks) {
    for (const MetricDescription& own : benchmark->metrics) known.push_back(own.name);
  }
  for (const std::string& name : known) {
    if (same_name(name, metric.text)) return name;
  }
  metric.where.fail(fmt::format("unknown metric `{}`; {}", metric.text, suggest(metric.text, known)));
}

Claim read_claim(const Text& text, const Benchmarks& benchmarks) {
  Claim claim{.text = text.text, .condition = parse_claim(text)};
  if (!claim.condition.is_condition())
    text.where.fail("a claim must compare something, as `time(padded) < time(tiled)` does");
  resolve_words(claim.condition, benchmarks);
  take_readings(claim.condition, claim, text, benchmarks);
  if (claim.readings.empty()) text.where.fail("a claim must read a metric, as `bank_conflicts(padded) == 0` does");

  std::vector<std::string> parameters;
  for (const Expression* name : names_in(claim.condition)) {
    if (!is_word(name->value)) continue;
    const auto declares_it = [&](const Benchmark* one) { return find_named(one->params, name->name()) != nullptr; };
    if (!std::ranges::any_of(benchmarks, declares_it) || claim.always_pins(name->name())) {
      name->where.fail(fmt::format(
          "`{}` has no one value here: a claim may use the parameters that it leaves free, and no knob or shape",
          name->name()));
    }
    parameters.push_back(name->name());
  }
  for (const Benchmark* benchmark : benchmarks) {
    if (suits(claim, parameters, *benchmark, benchmarks)) claim.tasks.push_back(lower(benchmark->task));
  }
  if (claim.tasks.empty())
    text.where.fail("a claim is about one task, and none has all the variants and parameters that this one names");
  return claim;
}

}  // namespace warpsweep
