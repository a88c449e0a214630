#include "ship/fit.hpp"

#include <cmath>

#include "build/scan.hpp"
#include "described/call/arguments.hpp"
#include "device/sm_limits.hpp"
#include "model/text.hpp"
#include "ship/nearest.h"

namespace warpsweep {
namespace {

using Kind = Expression::Kind;

void add_quotients(const Expression& formula, std::vector<Expression>& quotients) {
  if (formula.kind == Kind::ceil) quotients.push_back(formula.operands.front());
  for (const Expression& operand : formula.operands) add_quotients(operand, quotients);
}

}  // namespace

Fit::Fit(CaseFormulas formulas, const Described* described) : formulas_(std::move(formulas)) {
  const Case& which = formulas_.record().which;
  for (const auto& [name, value] : which.problem->params) {
    if (is_word(value)) fixed_.insert(lower(name));
  }
  for (const std::string& name : formulas_.untraced_parameters()) fixed_.insert(name);
  for (const Parameter& macro : formulas_.benchmark().macros) {
    const Expression formula = formulas_.of_axis(macro.name);
    fix_parameters_of(formula);
    if (formula.kind == Kind::constant) fixed_.insert(lower(to_text(formula.value)));  // A word may name a parameter.
  }
  for (Expression& condition : formulas_.conditions()) limits_.push_back({std::move(condition)});
  if (which.launch) add_shape_limits();
  if (described == nullptr) return;
  const VariantDescription& variant = CaseValues(*described, which).variant();
  if (variant.kind != VariantDescription::Kind::call) return;
  for (const Text& argument : variant.call.template_arguments.value_or(std::vector<Text>{})) {
    for (const std::string& word : identifiers_in(argument.text)) {
      if (described->aliases.knows(word) && !contains(std::array{"variant", "grid"}, word) &&
          CaseValues(*described, which).named({word, argument.where}))
        fix_parameters_of(formulas_.of(Text{word, argument.where}));
    }
  }
  add_call_limits(*described, variant);
  fix_untold_sizes(*described, variant);
}

void Fit::fix_parameters_of(const Expression& formula) {
  for (const Expression* name : names_in(formula)) fixed_.insert(name->name());
}

void Fit::add_shape_limits() {
  const std::vector<Expression> block = formulas_.block(), grid = formulas_.grid(),
                                covering = formulas_.covering_grid();
  for (size_t side = 0; side < block.size(); ++side) {
    limits_.push_back({block[side], 1, static_cast<double>(largest_block.at(side))});
    if (!grid.empty()) limits_.push_back({grid[side], 1, static_cast<double>(largest_grid.at(side))});
    if (!covering.empty() && formulas_.record().which.launch->grid != "auto")
      limits_.push_back({applied(Kind::greater_equal, {grid[side], covering[side]})});
  }
  limits_.push_back({applied(Kind::multiply, block), 1, static_cast<double>(largest_block.front())});
}

void Fit::add_call_limits(const Described& described, const VariantDescription& variant) {
  const Record& record = formulas_.record();
  if (variant.shared) {
    const auto dynamic = static_cast<double>(record.outcome.dynamic_shared_bytes);
    const double static_bytes = record.outcome.metric("shared_bytes").value_or(dynamic) - dynamic;
    const auto most = static_cast<double>(sm_limits_of(record.device.compute_capability).shared_bytes_per_block);
    limits_.push_back({formulas_.of(*variant.shared), 0, std::max(most - static_bytes, dynamic)});
  }
  if (variant.cluster) {
    const std::vector<Expression> grid = formulas_.grid(), cluster = described.aliases.read_shape(*variant.cluster);
    for (size_t side = 0; side < cluster.size(); ++side)
      limits_.push_back({applied(Kind::divide, {grid.at(side), formulas_.of(cluster[side])}), 1, largest_count});
  }
  const CaseValues values(described, record.which);
  for (const BufferDescription& buffer : described.description.buffers) {
    if (!has_buffer(values, buffer)) continue;
    for (const Text& side : buffer.shape) limits_.push_back({formulas_.of(side), 0, largest_count});
  }
}

// A kernel that learns a size from no argument and no shape has that size written into its code.
void Fit::fix_untold_sizes(const Described& described, const VariantDescription& variant) {
  std::vector<Expression> told = formulas_.block();
  std::ranges::move(formulas_.grid(), std::back_inserter(told));
  for (const Argument& argument : all_parts_of(described, variant.call)) {
    if (argument.value) told.push_back(formulas_.of(*argument.value));
  }
  for (const BufferDescription& buffer : described.description.buffers) {
    if (buffer.symbol && buffer.fill && !is_infinity_or_nan(buffer.fill->text))
      told.push_back(formulas_.of(*buffer.fill));
  }
  const Expression all_told = applied(Kind::add, told);
  std::set<std::string> told_names;
  for (const Expression* name : names_in(all_told)) told_names.insert(name->name());
  for (const BufferDescription* buffer : buffers_given(described, variant)) {
    const Expression size = formulas_.of(size_name(*buffer));
    for (const Expression* name : names_in(size)) {
      if (!told_names.contains(name->name())) fixed_.insert(name->name());
    }
  }
}

bool Fit::must_match(const std::string& parameter) const { return is_confined_ || fixed_.contains(lower(parameter)); }

Expression Fit::folded(const Expression& formula) const {
  if (formula.kind == Kind::name) {
    const Setting* parameter = find_named(formulas_.record().which.problem->params, formula.name());
    return parameter != nullptr && must_match(parameter->name) ? constant(parameter->value) : formula;
  }
  Expression simpler{formula.kind, formula.value, {}, formula.where};
  for (const Expression& operand : formula.operands) simpler.operands.push_back(folded(operand));
  try {
    return names_in(simpler).empty() ? constant(evaluate_constant(simpler)) : simpler;
  } catch (const UserError&) {  // As in a division by zero that an `or` guards.
    return simpler;
  }
}

bool Fit::suits(const Settings& parameters) const {
  const auto matches = [&](const Setting& own) {
    const Setting* given = find_named(parameters, own.name);
    if (given == nullptr || !must_match(own.name) || given->value == own.value) return true;
    return !is_word(own.value) && !is_word(given->value) &&
           warpsweep_launching::matches(to_real(own.value, {}, ""), to_real(given->value, {}, ""));
  };
  const auto holds = [&](const Limit& limit) {
    const double value = to_real(formulas_.value_at(parameters, limit.formula), {}, "");
    return value == std::floor(value) && value >= limit.low && value <= limit.high;
  };
  try {
    if (!std::ranges::all_of(users_parameters(formulas_.record().which.problem->params), matches) ||
        !std::ranges::all_of(limits_, holds))
      return false;
    std::ignore = formulas_.case_at(parameters);  // A knob's formula may come to a value that the knob cannot take.
    return true;
  } catch (const UserError&) {
    return false;
  }
}

std::vector<Expression> Fit::rounded_quotients() const {
  std::vector<Expression> quotients;
  for (const Expression& side : formulas_.covering_grid()) add_quotients(folded(side), quotients);
  return quotients;
}

}  // namespace warpsweep
