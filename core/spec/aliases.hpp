// The names that stand for something else in a spec's expressions: those of `let`, and macros by their short names.
#pragma once

#include "spec/expression.hpp"

namespace warpsweep {

struct NamedText {
  Text name;  // As it was typed.
  Text value;
};

// C++ tells N from n, so a name first takes what has its very spelling, and only then what differs in letter case.
// Either way `others` come first, then macros, then `let`.
struct Aliases {
  std::vector<std::string> others;  // Axes and words, which stand for themselves.
  std::vector<std::string> macros;
  std::vector<NamedText> lets;

  [[nodiscard]] bool knows(const std::string& name) const;
  // With each `let` written out, and each macro as `define.name`.
  [[nodiscard]] Expression expanded(Expression expression) const;
  [[nodiscard]] Expression read(const Text& text) const { return expanded(parse_expression(text)); }
  [[nodiscard]] std::vector<Expression> read_shape(const Text& text) const;
};

}  // namespace warpsweep
