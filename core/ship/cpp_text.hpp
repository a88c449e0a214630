// Names, strings and formulas as C++, for the headers that `best` writes.
#pragma once

#include <set>

#include "spec/expression.hpp"

namespace warpsweep {

std::string string_literal(std::string_view text);
// A double that C++ reads back exactly.
std::string real_literal(double value);
// The type of a parameter that takes such values.
std::string_view cpp_type(const Value& value);

// Turns the spec's names into identifiers for one scope. A name gets `_` at its end if C++ or the scope has taken it.
class Identifiers {
 public:
  explicit Identifiers(std::set<std::string> taken = {}) : taken_(std::move(taken)) {}
  std::string add(std::string name);

 private:
  std::set<std::string> taken_;
};

// An expression of doubles that gives what the formula gives. `name_text` spells the formula's names.
std::string formula_text(const Expression& formula, const std::function<std::string(const Expression&)>& name_text);

}  // namespace warpsweep
