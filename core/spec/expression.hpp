// The expressions of a spec: exact 64-bit integers, reals and words.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "model/case.hpp"
#include "spec/text.hpp"

namespace warpsweep {

struct Expression {
  enum class Kind {
    constant,
    name,
    negate,
    add,
    subtract,
    multiply,
    divide,
    remainder,
    power,
    shift_left,
    shift_right,
    min,
    max,
    ceil,
    floor,
    abs,
    sqrt,
    size_of,  // Its operand gives a type, as a word.
    metric,   // In a claim. Its operands are the variant, as a word, and any pins.
    pin,      // `axis=value`. Its operand is the value's text, as a word: only the benchmark knows how to read it.
    // From here on, conditions: they give 0 or 1.
    equal,
    not_equal,
    less,
    less_equal,
    greater,
    greater_equal,
    logical_and,
    logical_or,
    logical_not
  };

  Kind kind = Kind::constant;
  Value value;  // A constant; or a name, a metric or a pinned axis, in lower case.
  std::vector<Expression> operands;
  Location where;
  std::string spelling{};  // Of a name, as it was typed.

  [[nodiscard]] bool is_condition() const { return kind >= Kind::equal; }
  [[nodiscard]] const std::string& name() const { return std::get<std::string>(value); }
};

inline Expression constant(Value value, const Location& where = {}) {
  return {Expression::Kind::constant, std::move(value), {}, where};
}
// An operator or a function with its operands. It takes the first operand's place in the spec.
inline Expression applied(Expression::Kind kind, std::vector<Expression> operands) {
  const Location where = operands.front().where;
  return {kind, {}, std::move(operands), where};
}

// How a binary operator or a function is written. A higher precedence binds tighter; a function has none.
struct Spelling {
  Expression::Kind kind;
  std::string_view text;
  int precedence;
};
const std::vector<Spelling>& spellings();

// All of these throw a UserError that points into the text.

Expression parse_expression(const Text& source);
// The same, but any other function is a metric: time(padded, block=32x8).
Expression parse_claim(const Text& source);
// One to three expressions with an x between them: "256", "32x8", "4*sms".
std::vector<Expression> parse_shape(const Text& source);

// `flag` as `flag != 0`. A boolean's words compare as 1 and 0.
Expression as_condition(Expression name);

// Gives the value of a `name` expression.
using Lookup = std::function<Value(const Expression& name)>;
Value evaluate(const Expression& expression, const Lookup& lookup);
// For an expression that may use no name.
Value evaluate_constant(const Expression& expression);

// Works out all that does not depend on the name `kept`.
Expression simplify(const Expression& expression, const Lookup& lookup, std::string_view kept);
// Canonical text, which parses to the same expression.
std::string to_text(const Expression& expression);

// Every `name` expression within it.
std::vector<const Expression*> names_in(const Expression& expression);
// It and all within it, which is about how long it takes to evaluate.
uint64_t count_nodes(const Expression& expression);

// `what` names the value in the error.
int64_t to_integer(const Value& value, const Location& where, std::string_view what);
double to_real(const Value& value, const Location& where, std::string_view what);
// What a text that may use no name comes to.
inline int64_t read_integer(const Text& text, std::string_view what) {
  return to_integer(evaluate_constant(parse_expression(text)), text.where, what);
}
// One to three counts as a grid or block.
Dim3 to_shape(const std::vector<Value>& sides, const Location& where, std::string_view what);

}  // namespace warpsweep
