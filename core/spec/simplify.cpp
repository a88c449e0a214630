// Expressions that stay expressions until a device is known, such as a grid of 4*sms.
#include <algorithm>

#include "model/text.hpp"
#include "spec/expression.hpp"

namespace warpsweep {
namespace {

using Kind = Expression::Kind;

bool is_constant(const Expression& expression) { return expression.kind == Kind::constant; }

// sms*4, 2*(2*sms) and 1*sms become 4*sms, 4*sms and sms.
Expression tidied_product(Expression product) {
  if (is_constant(product.operands[1])) std::swap(product.operands[0], product.operands[1]);
  Expression& factor = product.operands[0];
  Expression& rest = product.operands[1];
  if (!is_constant(factor)) return product;
  if (rest.kind == Kind::multiply && is_constant(rest.operands[0])) {
    factor.value = evaluate_constant({Kind::multiply, {}, {factor, rest.operands[0]}, product.where});
    rest = Expression(rest.operands[1]);
  }
  return factor.value == Value(int64_t{1}) ? rest : product;
}

std::string operand_text(const Expression& operand) {
  const std::string text = to_text(operand);
  const bool is_call = operand.kind >= Kind::min && operand.kind <= Kind::size_of;
  return (operand.operands.empty() && text.front() != '-') || is_call ? text : "(" + text + ")";
}

}  // namespace

Expression simplify(const Expression& expression, const Lookup& lookup, std::string_view kept) {
  if (expression.kind == Kind::name && expression.name() == kept) return expression;
  Expression simpler{expression.kind, expression.value, {}, expression.where};
  for (const Expression& operand : expression.operands) simpler.operands.push_back(simplify(operand, lookup, kept));
  if (std::ranges::all_of(simpler.operands, is_constant)) {
    return {Kind::constant, evaluate(simpler, lookup), {}, expression.where};
  }
  return simpler.kind == Kind::multiply ? tidied_product(std::move(simpler)) : simpler;
}

std::string to_text(const Expression& expression) {
  if (expression.kind == Kind::name) return expression.name();
  if (expression.kind == Kind::constant) {
    const std::string text = to_text(expression.value);
    return is_word(expression.value) ? "'" + text + "'" : text;
  }
  if (expression.kind == Kind::negate) return "-" + operand_text(expression.operands[0]);
  if (expression.kind == Kind::logical_not) return "not " + operand_text(expression.operands[0]);

  const Spelling& spelling = *std::ranges::find(spellings(), expression.kind, &Spelling::kind);
  const std::string symbol(spelling.text);
  const std::vector<std::string> operands = transformed(expression.operands, [&](const Expression& operand) {
    return spelling.precedence == 0 ? to_text(operand) : operand_text(operand);
  });
  if (spelling.precedence == 0) return symbol + "(" + join(operands, ",") + ")";
  return join(operands, expression.is_condition() ? " " + symbol + " " : symbol);
}

std::vector<const Expression*> names_in(const Expression& expression) {
  if (expression.kind == Kind::name) return {&expression};
  std::vector<const Expression*> names;
  for (const Expression& operand : expression.operands) {
    const auto inner = names_in(operand);
    names.insert(names.end(), inner.begin(), inner.end());
  }
  return names;
}

uint64_t count_nodes(const Expression& expression) {
  uint64_t count = 1;
  for (const Expression& operand : expression.operands) count += count_nodes(operand);
  return count;
}

}  // namespace warpsweep
