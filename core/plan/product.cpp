#include "plan/product.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "model/text.hpp"
#include "plan/names.hpp"

namespace warpsweep {
namespace {

// The axis as the sweep gives it, or else its default as if the sweep did.
Axis axis_or(const Sweep& sweep, const std::string& name, const std::vector<std::string>& presets) {
  if (const Axis* given = find_named(sweep.axes, name)) return *given;
  Axis axis{name, sweep.benchmark.where, {}};
  for (const std::string& preset : presets) axis.items.emplace_back(Text{preset, axis.where});
  return axis;
}

AxisValues variant_axis(const Sweep& sweep, const Benchmark& benchmark) {
  const auto names = names_of(benchmark.variants);
  Axis axis = axis_or(sweep, "variant", names);
  axis.name = benchmark.name + " variant";  // For the message about an unknown one.
  return {axis, AxisType::word, names};
}

bool is_text(const std::vector<Value>& sides) { return std::holds_alternative<std::string>(sides.front()); }

}  // namespace

std::vector<const Variant*> swept_variants(const Sweep& sweep, const Benchmark& benchmark) {
  AxisValues values = variant_axis(sweep, benchmark);
  std::vector<const Variant*> variants;
  for (uint64_t i = 0; i < values.size(); ++i) {
    const Variant* variant = find_named(benchmark.variants, to_text(values.at(i)[0].value));
    if (!contains(variants, variant)) variants.push_back(variant);
  }
  return variants;
}

Product::Product(const Sweep& sweep, const Benchmark& benchmark, const Variant& variant,
                 const std::vector<Expression>& conditions, const Aliases& aliases)
    : benchmark_(&benchmark), variant_(&variant) {
  // The sweep's own order comes first, so that its last axis turns fastest.
  std::vector<std::string> names = names_of(sweep.axes);
  for (const std::string& name : axis_names(benchmark)) {
    if (find_named(sweep.axes, name) == nullptr) names.push_back(name);
  }
  for (const std::string& name : names) add_dimension(sweep, name, aliases);

  std::vector<size_t> path;
  for (size_t i = 0; i < dimensions_.size(); ++i) {
    if (dimensions_[i].in_case) order_from(i, path);
  }
  make_wheels(sweep);
  for (const Expression& condition : conditions) keep_if_it_applies(condition);
}

void Product::add_dimension(const Sweep& sweep, const std::string& name, const Aliases& aliases) {
  const auto add = [&](AxisType type, const Parameter* parameter, AxisValues values, bool in_case) {
    references_[name] = {dimensions_.size(), {}};
    dimensions_.push_back({name, type, parameter, std::move(values), in_case});
  };
  if (name == "variant") return add(AxisType::word, nullptr, variant_axis(sweep, *benchmark_), true);
  if (name == "block" || name == "grid") {
    for (size_t side = 0; side < side_suffixes.size(); ++side)
      references_[name + side_suffixes[side]] = {dimensions_.size(), side};
    const AxisType type = name == "block" ? AxisType::block : AxisType::grid;
    const Axis axis = axis_or(sweep, name, {name == "block" ? to_text(variant_->block) : "auto"});
    return add(type, nullptr, {axis, type, {}, aliases}, variant_->launch_kind != LaunchKind::own);
  }
  const Parameter* own = find_named(benchmark_->params, name);
  if (own == nullptr) own = find_named(variant_->knobs, name);
  const auto all = declarations(*benchmark_);
  const Parameter* parameter =
      own != nullptr ? own
                     : *std::ranges::find_if(all, [&](const Parameter* one) { return same_name(one->name, name); });
  const AxisType type = takes_words(*parameter) ? AxisType::word : AxisType::number;
  const std::string preset = parameter->formula.empty() ? to_text(parameter->preset) : parameter->formula;
  // A macro that this variant is not swept over keeps its first value.
  const bool is_fixed = own == nullptr && is_macro(name);
  const Axis axis = is_fixed ? axis_or({.benchmark = sweep.benchmark}, name, {preset}) : axis_or(sweep, name, {preset});
  add(type, parameter, {axis, type, choice_texts(*parameter), aliases}, own != nullptr);
}

void Product::order_from(size_t index, std::vector<size_t>& path) {
  if (contains(order_, index)) return;
  const Dimension& dimension = dimensions_[index];
  path.push_back(index);
  for (const Expression* name : dimension.values.names()) {
    if (name->name() == sms_name) {
      if (dimension.type != AxisType::grid) name->where.fail("`sms` may stand in `grid` only");
      continue;
    }
    const auto found = references_.find(name->name());
    if (found == references_.end()) {
      name->where.fail(
          fmt::format("unknown name `{}`; {}", name->name(), suggest(name->name(), short_names_of(dimensions_))));
    }
    if (contains(path, found->second.dimension)) {
      name->where.fail(fmt::format("`{}` depends on itself; give one axis of the circle a number", name->name()));
    }
    order_from(found->second.dimension, path);
  }
  path.pop_back();
  order_.push_back(index);
}

void Product::make_wheels(const Sweep& sweep) {
  // Each dimension starts with a wheel of its own; the later ones of a zip then take the first one's.
  std::vector<uint64_t> lengths;
  for (size_t i = 0; i < dimensions_.size(); ++i) {
    dimensions_[i].wheel = i;
    lengths.push_back(dimensions_[i].values.size());
  }
  std::vector<std::string> zipped;
  for (const std::vector<Text>& zip : sweep.zips) {
    for (const Text& member : zip) {
      const std::string name = lower(member.text);
      if (find_named(sweep.axes, name) == nullptr) {
        member.where.fail(fmt::format("`{}` is no axis of this sweep; {}", name, suggest(name, names_of(sweep.axes))));
      }
      if (contains(zipped, name)) member.where.fail(fmt::format("`{}` is zipped twice", name));
      zipped.push_back(name);
      const size_t wheel = dimension(lower(zip.front().text)).wheel;
      const uint64_t length = dimension(name).values.size();
      if (length != 1 && lengths[wheel] != 1 && length != lengths[wheel]) {
        member.where.fail(fmt::format("zipped axes must be equally long, but `{}` has {} and those before it {}", name,
                                      counted(length, "value"), lengths[wheel]));
      }
      lengths[wheel] = std::max(lengths[wheel], length);
      dimension(name).wheel = wheel;
    }
  }
  // A wheel that moves nothing of this variant's stays still.
  wheels_.resize(dimensions_.size());
  for (const size_t index : order_) wheels_[dimensions_[index].wheel].size = lengths[dimensions_[index].wheel];
  if (Dimension& variants = dimension("variant"); variants.values.size() > 1) {
    Wheel& wheel = wheels_[variants.wheel];
    for (uint64_t i = 0; i < variants.values.size(); ++i) {
      if (variants.values.at(i).front().name() == variant_->name) wheel.stops.push_back(i);
    }
    wheel.size = wheel.stops.size();
  }
}

void Product::keep_if_it_applies(const Expression& condition) {
  if (condition.kind == Expression::Kind::logical_and) {
    for (const Expression& part : condition.operands) keep_if_it_applies(part);
    return;
  }
  Condition kept{&condition, false};
  for (const Expression* name : names_in(condition)) {
    const auto found = references_.find(name->name());
    if (found == references_.end() || !dimensions_[found->second.dimension].in_case) return;
    kept.names_grid |= dimensions_[found->second.dimension].type == AxisType::grid;
  }
  conditions_.push_back(kept);
}

Product::Dimension& Product::dimension(const std::string& name) { return dimensions_[references_.at(name).dimension]; }

double Product::combinations() const {
  double count = 1;
  for (const Wheel& wheel : wheels_) count *= static_cast<double>(wheel.size);
  return count;
}

Value Product::look_up(const Expression& name) const {
  const auto& [index, side] = references_.at(name.name());
  const Dimension& dimension = dimensions_[index];
  const std::vector<Value>& sides = dimension.current;
  if (dimension.type != AxisType::block && dimension.type != AxisType::grid) return sides.front();
  if (is_text(sides)) {
    name.where.fail(fmt::format("the size of the grid `{}` is known only on the device", to_text(sides.front())));
  }
  if (side) return *side < sides.size() ? sides[*side] : Value(int64_t{1});
  Expression volume{Expression::Kind::multiply, {}, {}, name.where};
  for (const Value& one : sides) volume.operands.push_back({Expression::Kind::constant, one, {}, {}});
  return evaluate_constant(volume);
}

void Product::evaluate_dimension(Dimension& dimension, const Lookup& lookup) {
  const Wheel& wheel = wheels_[dimension.wheel];
  const uint64_t index = wheel.stops.empty() ? wheel.at : wheel.stops[wheel.at];
  const Sides& sides = dimension.values.at(dimension.values.size() == 1 ? 0 : index);
  dimension.origin = &sides.front().where;
  if (dimension.type == AxisType::grid) {
    dimension.current = evaluate_grid(sides, lookup);
  } else {
    dimension.current.resize(sides.size());
    for (size_t i = 0; i < sides.size(); ++i) dimension.current[i] = evaluate(sides[i], lookup);
  }
}

bool Product::passes(const Lookup& lookup) {
  return std::ranges::all_of(conditions_, [&](const Condition& condition) {
    if (condition.names_grid && dimension("grid").current.front() == Value("auto")) return true;
    return evaluate(*condition.expression, lookup) != Value(int64_t{0});
  });
}

Case Product::make_case() {
  const auto settings = [&](const std::vector<Parameter>& parameters) {
    Settings all;
    all.reserve(parameters.size());
    for (const Parameter& parameter : parameters) {
      const Dimension& held = dimension(lower(parameter.name));
      all.push_back({parameter.name, checked_value(parameter, held.current.front(), *held.origin)});
    }
    return all;
  };
  const auto shape = [&](const std::string& name) {
    const Dimension& held = dimension(name);
    return shape_text(held.current, held.type, *held.origin);
  };
  Case made{0,
            std::make_shared<Problem>(Problem{benchmark_->name, settings(benchmark_->params)}),
            variant_->name,
            settings(variant_->knobs),
            {}};
  if (variant_->launch_kind != LaunchKind::own) made.launch = Launch{shape("grid"), shape("block")};
  return made;
}

void Product::turn(const std::function<bool()>& visit) {
  for (const size_t index : order_) {
    Dimension& dimension = dimensions_[index];
    dimension.last_wheel = wheels_[dimension.wheel].size > 1 ? dimension.wheel : 0;
    for (const Expression* name : dimension.values.names()) {
      if (name->name() == sms_name) continue;
      dimension.last_wheel = std::max(dimension.last_wheel, this->dimension(name->name()).last_wheel);
    }
  }
  const Lookup lookup = [this](const Expression& name) { return look_up(name); };
  for (size_t moved = 0;;) {
    for (const size_t index : order_) {
      if (dimensions_[index].last_wheel >= moved) evaluate_dimension(dimensions_[index], lookup);
    }
    if (passes(lookup) && !visit()) return;
    for (moved = wheels_.size() - 1; ++wheels_[moved].at == wheels_[moved].size; --moved) {
      wheels_[moved].at = 0;
      if (moved == 0) return;
    }
  }
}

double Product::count_passing(double enough) && {
  const double all = combinations();
  order_.clear();
  std::vector<size_t> path;
  for (const Condition& condition : conditions_) {
    for (const Expression* name : names_in(*condition.expression))
      order_from(references_.at(name->name()).dimension, path);
  }
  for (size_t i = 0; i < wheels_.size(); ++i) {
    if (std::ranges::none_of(order_, [&](size_t index) { return dimensions_[index].wheel == i; })) wheels_[i].size = 1;
  }
  const double each = all / combinations();
  double count = 0;
  turn([&] { return (count += each) <= enough; });
  return count;
}

void Product::for_each_case(const std::function<void(Case)>& take) {
  turn([&] {
    take(make_case());
    return true;
  });
}

}  // namespace warpsweep
