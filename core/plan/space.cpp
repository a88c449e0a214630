#include "plan/space.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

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
  const std::vector<std::string> names = names_of_swept(benchmark);
  Axis axis = axis_or(sweep, "variant", names);
  const auto* only = axis.items.size() == 1 ? std::get_if<Text>(&axis.items.front()) : nullptr;
  if (only != nullptr && same_name(only->text, "all") && find_named(benchmark.variants, "all") == nullptr)
    axis = axis_or({.benchmark = sweep.benchmark}, "variant", names);
  axis.name = benchmark.name + " variant";  // For the message about an unknown one.
  return {axis, AxisType::word, names};
}

// It stays sorted, with each once.
void add_to_set(std::vector<size_t>& set, const std::vector<size_t>& more) {
  for (const size_t one : more) {
    if (!contains(set, one)) set.insert(std::ranges::upper_bound(set, one), one);
  }
}

}  // namespace

std::vector<const Variant*> swept_variants(const Sweep& sweep, const Benchmark& benchmark) {
  const AxisValues values = variant_axis(sweep, benchmark);
  std::vector<const Variant*> variants;
  for (uint32_t i = 0; i < values.size(); ++i) {
    const Variant* variant = find_named(benchmark.variants, to_text(values.at(i)[0].value));
    if (!contains(variants, variant)) variants.push_back(variant);
  }
  return variants;
}

Space::Space(const Sweep& sweep, const Benchmark& benchmark, const Variant& variant,
             const std::vector<SharedExpression>& conditions, const Aliases& aliases)
    : benchmark_(&benchmark),
      variant_(&variant),
      where_(sweep.axes.empty() ? sweep.benchmark.where : sweep.axes.front().where) {
  std::vector<std::string> names = names_of(sweep.axes);
  for (const std::string& name : axis_names(benchmark)) {
    if (find_named(sweep.axes, name) == nullptr) names.push_back(name);
  }
  for (const std::string& name : names) add_dimension(sweep, name, aliases);

  std::vector<size_t> path;
  std::vector<size_t> needed;
  for (size_t i = 0; i < dimensions_.size(); ++i) {
    if (dimensions_[i].in_case) add_after_its_names(i, path, needed);
  }
  make_choices(sweep, needed);
  trace_dependencies(needed);
  for (const SharedExpression& condition : conditions) keep_if_it_applies(condition);
}

void Space::add_dimension(const Sweep& sweep, const std::string& name, const Aliases& aliases) {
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

void Space::add_after_its_names(size_t index, std::vector<size_t>& path, std::vector<size_t>& order) const {
  if (contains(order, index)) return;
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
    add_after_its_names(found->second.dimension, path, order);
  }
  path.pop_back();
  order.push_back(index);
}

// For each dimension, the first member of its zip, or else itself.
std::vector<size_t> Space::zip_leaders(const Sweep& sweep) const {
  std::vector<size_t> leaders(dimensions_.size());
  std::iota(leaders.begin(), leaders.end(), 0);
  std::vector<std::string> zipped;
  for (const std::vector<Text>& zip : sweep.zips) {
    uint32_t longest = 1;
    for (const Text& member : zip) {
      const std::string name = lower(member.text);
      if (find_named(sweep.axes, name) == nullptr) {
        member.where.fail(fmt::format("`{}` is no axis of this sweep; {}", name, suggest(name, names_of(sweep.axes))));
      }
      if (contains(zipped, name)) member.where.fail(fmt::format("`{}` is zipped twice", name));
      zipped.push_back(name);
      const uint32_t length = dimensions_[reference(name).dimension].values.size();
      if (length != 1 && longest != 1 && length != longest) {
        member.where.fail(fmt::format("zipped axes must be equally long, but `{}` has {} and those before it {}", name,
                                      counted(length, "value"), longest));
      }
      longest = std::max(longest, length);
      leaders[reference(name).dimension] = reference(lower(zip.front().text)).dimension;
    }
  }
  return leaders;
}

void Space::make_choices(const Sweep& sweep, const std::vector<size_t>& needed) {
  const std::vector<size_t> leaders = zip_leaders(sweep);
  for (size_t leader = 0; leader < dimensions_.size(); ++leader) {
    Choice choice;
    std::vector<uint32_t> positions;  // What is zipped with `variant` has only the values that go with this one.
    for (const size_t index : needed) {
      const AxisValues& values = dimensions_[index].values;
      if (leaders[index] != leader || values.size() == 1) continue;
      choice.dimensions.push_back(index);
      choice.size = values.size();
      for (uint32_t i = 0; dimensions_[index].name == "variant" && i < values.size(); ++i) {
        if (values.at(i).front().name() == variant_->name) positions.push_back(i);
      }
    }
    if (!positions.empty()) choice.size = static_cast<uint32_t>(positions.size());
    for (const size_t index : choice.dimensions) {
      dimensions_[index].positions = positions;
      if (choice.size > 1) dimensions_[index].choice = choices_.size();
    }
    if (choice.size > 1) choices_.push_back(std::move(choice));
  }
}

void Space::trace_dependencies(const std::vector<size_t>& needed) {
  for (const size_t index : needed) {
    Dimension& dimension = dimensions_[index];
    dimension.cost = dimension.values.node_count();
    if (const std::optional<size_t> own = dimension.choice) dimension.depends_on = {*own};
    uint64_t dearest = 0;
    for (const Expression* name : dimension.values.names()) {
      if (name->name() == sms_name) continue;
      const Dimension& named = dimensions_[reference(name->name()).dimension];
      add_to_set(dimension.depends_on, named.depends_on);
      dearest = std::max(dearest, named.cost);
    }
    dimension.cost += dearest;
    for (const size_t choice : dimension.depends_on) choices_[choice].dependents.push_back(index);
  }
}

void Space::keep_if_it_applies(const SharedExpression& expression) {
  if (expression->kind == Expression::Kind::logical_and) {
    for (const Expression& part : expression->operands) keep_if_it_applies({expression, &part});
    return;
  }
  Condition condition{.expression = expression, .cost = count_nodes(*expression)};
  for (const Expression* name : names_in(*expression)) {
    const auto found = references_.find(name->name());
    if (found == references_.end() || !dimensions_[found->second.dimension].in_case) return;
    const Dimension& named = dimensions_[found->second.dimension];
    condition.names_grid |= named.type == AxisType::grid;
    condition.cost += named.cost;
    add_to_set(condition.choices, named.depends_on);
  }
  add_condition(std::move(condition));
}

void Space::add_condition(Condition condition) {
  for (const size_t choice : condition.choices) choices_[choice].conditions.push_back(conditions_.size());
  conditions_.push_back(std::move(condition));
}

Space Space::limited_to(std::function<bool(const Point&)> allows) const {
  Space limited = *this;
  limited.add_condition({.choices = all_choices(), .cost = choices_.size(), .allows = std::move(allows)});
  return limited;
}

double Space::combinations(const std::vector<size_t>& choices) const {
  double count = 1;
  for (const size_t choice : choices) count *= choices_[choice].size;
  return std::min(count, 1e300);
}

std::vector<size_t> Space::all_choices() const {
  std::vector<size_t> all(choices_.size());
  std::iota(all.begin(), all.end(), 0);
  return all;
}

std::vector<size_t> Space::problem_choices() const {
  std::vector<size_t> choices;
  for (const Parameter& param : benchmark_->params)
    add_to_set(choices, dimensions_[reference(lower(param.name)).dimension].depends_on);
  return choices;
}

std::vector<size_t> Space::knob_choices() const {
  std::vector<size_t> choices;
  std::ranges::set_difference(all_choices(), problem_choices(), std::back_inserter(choices));
  return choices;
}

}  // namespace warpsweep
