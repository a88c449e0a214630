#include "ship/formulas.hpp"

#include <fmt/format.h>

#include "described/launch.hpp"
#include "model/text.hpp"
#include "plan/macros.hpp"
#include "plan/names.hpp"

namespace warpsweep {
namespace {

using Kind = Expression::Kind;

Expression name_expression(const std::string& name) { return {Kind::name, lower(name), {}, {}, name}; }

bool is_shape(const Space::Dimension& axis) { return axis.type == AxisType::block || axis.type == AxisType::grid; }

bool has_names(const Sides& sides) {
  return std::ranges::any_of(sides, [](const Expression& side) { return !names_in(side).empty(); });
}

}  // namespace

std::vector<Expression> three_sides(std::vector<Expression> sides) {
  sides.resize(3, constant(int64_t{1}));
  return sides;
}

// Where several sweeps have the variant, the case is taken to be from the sweep that gives most of its values.
CaseFormulas::CaseFormulas(const std::deque<Space>& spaces, const Described* described, Record record)
    : described_(described), record_(std::move(record)) {
  std::vector<const Space*> own;
  for (const Space& space : spaces) {
    if (space.benchmark().name == record_.which.problem->benchmark && space.variant().name == record_.which.variant)
      own.push_back(&space);
  }
  if (own.empty()) throw UserError(fmt::format("the run's spec does not sweep `{}`", record_.which.variant));
  space_ = own.front();
  if (own.size() == 1) return;
  space_ = std::ranges::max(own, {}, [&](const Space* space) {
    return std::ranges::count_if(space->dimensions(), [&](const Space::Dimension& axis) {
      return axis.in_case && item_that_gave(axis).has_value();
    });
  });
}

Value CaseFormulas::own_value(const Expression& name) const {
  if (name.name() == "variant") return record_.which.variant;
  if (name.name() == sms_name) return int64_t{record_.device.sms};
  if (described_ != nullptr)
    return CaseValues(*described_, record_.which, record_.device.sms, record_.outcome.grid).of(name);
  std::optional<Value> value = value_in(benchmark(), record_.which, name.name());
  if (!value) value = side_named(record_.outcome.grid.value_or(Dim3{}), "grid", name.name());
  if (!value) name.where.fail(fmt::format("`{}` has no value here", name.name()));
  return *value;
}

// A plain value comes before a formula that gives the same, since the sweep tried the plain value for every problem.
std::optional<Sides> CaseFormulas::item_that_gave(const Space::Dimension& axis) const {
  const auto [found, is_new] = items_.try_emplace(&axis);
  if (!is_new) return found->second;
  const Launch launch = record_.which.launch.value_or(Launch{});
  std::vector<Value> sides;
  for (uint32_t i = 0; i < axis.values.size() && (!found->second || has_names(*found->second)); ++i) {
    try {
      axis.values.evaluate_at(i, std::bind_front(&CaseFormulas::own_value, this), sides);
      const bool gave_it = is_shape(axis) ? shape_text(sides, axis.type, {}) ==
                                                (axis.type == AxisType::block ? launch.block : launch.grid)
                                          : to_text(sides.front()) == to_text(own_value(name_expression(axis.name)));
      if (gave_it) found->second = axis.values.at(i);
    } catch (const UserError&) {  // `where` has ruled this item out for the case's problem.
    }
  }
  return found->second;
}

std::vector<Expression> CaseFormulas::sides_of(const std::string& axis) const {
  const Space::Dimension& dimension = space_->dimensions()[space_->reference(axis).dimension];
  std::optional<Sides> sides = dimension.values.names().empty() ? std::nullopt : item_that_gave(dimension);
  if (!sides && !is_shape(dimension)) return {constant(own_value(name_expression(axis)))};
  if (!sides) sides = parse_shape({axis == "block" ? record_.which.launch->block : record_.which.launch->grid, {}});
  for (Expression& side : *sides) side = of(side);
  return *sides;
}

std::vector<std::string> CaseFormulas::untraced_parameters() const {
  std::vector<std::string> parameters;
  for (const Space::Dimension& axis : space_->dimensions()) {
    const std::vector<const Expression*> names = axis.values.names();
    if (!axis.in_case || names.empty() || find_named(benchmark().params, axis.name) != nullptr || item_that_gave(axis))
      continue;
    for (const Expression* name : names) {
      const Expression formula = of(*name);
      for (const Expression* behind : names_in(formula)) parameters.push_back(behind->name());
    }
  }
  return parameters;
}

Expression CaseFormulas::size_of(const BufferDescription& buffer) const {
  if (buffer.shape.empty()) return size_name(buffer);
  Expression product = applied(Kind::multiply, {constant(int64_t{1})});
  for (const Text& side : buffer.shape) product.operands.push_back(of(side));
  return product;
}

Expression CaseFormulas::of_axis(const std::string& name) const { return of(name_expression(name)); }

Expression CaseFormulas::of(const Expression& expression) const {
  if (expression.kind != Kind::name) {
    Expression formula{expression.kind, expression.value, {}, expression.where};
    for (const Expression& operand : expression.operands) formula.operands.push_back(of(operand));
    return formula;
  }
  const std::string& name = expression.name();
  if (name == sms_name || find_named(benchmark().params, name) != nullptr) return expression;
  if (const BufferDescription* buffer = described_ != nullptr ? described_->buffer_sized_by(expression) : nullptr)
    return size_of(*buffer);
  const auto& [dimension, side] = space_->reference(name);
  const Space::Dimension& axis = space_->dimensions()[dimension];
  if (!is_shape(axis)) return sides_of(name).front();
  const std::vector<Expression> sides = axis.type == AxisType::block ? block() : grid();
  return side ? sides.at(*side) : applied(Kind::multiply, sides);
}

std::vector<Expression> CaseFormulas::block() const { return three_sides(sides_of("block")); }

std::vector<Expression> CaseFormulas::covering_grid() const {
  if (described_ == nullptr || space_->variant().launch_kind != LaunchKind::covers) return {};
  std::vector<Expression> sides = grid_formula(*described_, CaseValues(*described_, record_.which).variant());
  for (Expression& side : sides) side = of(side);
  return three_sides(sides);
}

std::vector<Expression> CaseFormulas::grid() const {
  if (!has_auto_grid()) return three_sides(sides_of("grid"));
  if (described_ == nullptr || space_->variant().launch_kind == LaunchKind::covers) return covering_grid();
  const Expression blocks = of(grid_formula(*described_, CaseValues(*described_, record_.which).variant()).front());
  return three_sides({applied(Kind::min, {blocks, constant(largest_grid.front())})});
}

std::vector<Expression> CaseFormulas::conditions() const {
  std::vector<Expression> all;
  for (const Space::Condition& condition : space_->conditions()) {
    if (!condition.names_grid || !has_auto_grid()) all.push_back(of(*condition.expression));
  }
  return all;
}

Lookup CaseFormulas::lookup_at(const Settings& parameters) const {
  return [this, &parameters](const Expression& name) {
    const Setting* given = find_named(parameters, name.name());
    return given != nullptr ? given->value : own_value(name);
  };
}

Value CaseFormulas::value_at(const Settings& parameters, const Expression& formula) const {
  return evaluate(formula, lookup_at(parameters));
}

Case CaseFormulas::case_at(const Settings& parameters) const {
  Case which = record_.which;
  Problem problem = *which.problem;
  for (Setting& parameter : problem.params) parameter.value = value_at(parameters, of_axis(parameter.name));
  which.problem = std::make_shared<Problem>(std::move(problem));
  for (Setting& knob : which.knobs) {
    knob.value =
        checked_value(*find_named(space_->variant().knobs, knob.name), value_at(parameters, of_axis(knob.name)), {});
  }
  if (which.launch)
    which.launch->block = shape_text(evaluate_grid(block(), lookup_at(parameters)), AxisType::block, {});
  if (which.launch && !has_auto_grid())
    which.launch->grid = shape_text(evaluate_grid(grid(), lookup_at(parameters)), AxisType::grid, {});
  which.id = hash_of(canonical_text(which));
  return which;
}

}  // namespace warpsweep
