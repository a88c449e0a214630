#include "plan/binding.hpp"

#include <fmt/format.h>

#include "model/text.hpp"

namespace warpsweep {

Binding::Binding(const Space& space)
    : space_(&space), point_(space.choices().size()), held_(space.dimensions().size()) {}

void Binding::set(size_t choice, uint32_t index) {
  if (point_[choice] == index) return;
  point_[choice] = index;
  for (const size_t dimension : space_->choices()[choice].dependents) held_[dimension].is_current = false;
}

void Binding::move_to(const Point& point) {
  for (size_t choice = 0; choice < point.size(); ++choice) set(choice, point[choice]);
}

uint32_t Binding::position_in(const Space::Dimension& dimension) const {
  const uint32_t index = dimension.choice ? point_[*dimension.choice] : 0;
  return dimension.positions.empty() ? index : dimension.positions[index];
}

const std::vector<Value>& Binding::value_of(size_t dimension) {
  Held& held = held_[dimension];
  if (held.is_current) return held.sides;
  const Space::Dimension& axis = space_->dimensions()[dimension];
  axis.values.evaluate_at(
      position_in(axis), [this](const Expression& name) { return look_up(name); }, held.sides);
  held.is_current = true;
  return held.sides;
}

Value Binding::look_up(const Expression& name) {
  const auto& [dimension, side] = space_->reference(name.name());
  const std::vector<Value>& sides = value_of(dimension);
  const AxisType type = space_->dimensions()[dimension].type;
  if (type != AxisType::block && type != AxisType::grid) return sides.front();
  if (is_word(sides.front())) {
    name.where.fail(fmt::format("the size of the grid `{}` is known only on the device", to_text(sides.front())));
  }
  if (side) return *side < sides.size() ? sides[*side] : Value(int64_t{1});
  if (sides.size() == 1) return sides.front();
  Expression volume{Expression::Kind::multiply, {}, {}, name.where};
  for (const Value& one : sides) volume.operands.push_back({Expression::Kind::constant, one, {}, {}});
  return evaluate_constant(volume);
}

Value Binding::evaluate(const Expression& expression) {
  return warpsweep::evaluate(expression, [this](const Expression& name) { return look_up(name); });
}

bool Binding::passes(const Space::Condition& condition) {
  if (condition.allows) return condition.allows(point_);
  if (condition.names_grid && value_of(space_->reference("grid").dimension).front() == Value("auto")) return true;
  return evaluate(*condition.expression) != Value(int64_t{0});
}

Settings Binding::settings_of(const std::vector<Parameter>& parameters) {
  Settings all;
  all.reserve(parameters.size());
  for (const Parameter& parameter : parameters) {
    const size_t dimension = space_->reference(lower(parameter.name)).dimension;
    const Space::Dimension& axis = space_->dimensions()[dimension];
    all.push_back(
        {parameter.name, checked_value(parameter, value_of(dimension).front(), axis.values.where(position_in(axis)))});
  }
  for (size_t i = 0; i < parameters.size(); ++i) {
    if (parameters[i].pattern.empty()) continue;
    const std::string files = filled_pattern(parameters[i].pattern, all);
    const auto entry = std::ranges::find(parameters[i].table, files, &TableEntry::text);
    if (entry == parameters[i].table.end())
      space_->where().fail("a problem of this sweep lacks a data file, of " + files);
    all[i].value = entry->value;
  }
  return all;
}

std::string Binding::shape_of(const std::string& name) {
  const size_t dimension = space_->reference(name).dimension;
  const Space::Dimension& axis = space_->dimensions()[dimension];
  return shape_text(value_of(dimension), axis.type, axis.values.where(position_in(axis)));
}

Problem Binding::make_problem() { return {space_->benchmark().name, settings_of(space_->benchmark().params)}; }

Case Binding::make_case() {
  const Variant& variant = space_->variant();
  Case made{0, std::make_shared<Problem>(make_problem()), variant.name, settings_of(variant.knobs), {}};
  if (variant.launch_kind != LaunchKind::own) made.launch = Launch{shape_of("grid"), shape_of("block")};
  made.id = hash_of(canonical_text(made));
  return made;
}

}  // namespace warpsweep
