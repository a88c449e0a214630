// Which other problems a tuned case can serve.
#pragma once

#include <set>

#include "ship/formulas.hpp"

namespace warpsweep {

// The formula must come to a whole number in this range. A condition has the range from 1 to 1.
struct Limit {
  Expression formula;
  double low = 1, high = 1;
};
// From here up, a double cannot tell a whole number from its neighbours.
constexpr double largest_count = 0x1p53;

class Fit {
 public:
  // `described` is null for a plugin's case.
  Fit(CaseFormulas formulas, const Described* described);

  [[nodiscard]] const CaseFormulas& formulas() const { return formulas_; }
  // True for a word, for a parameter that reached the build, and for a size that the launch is never told.
  [[nodiscard]] bool must_match(const std::string& parameter) const;
  // `where`, and what a launch asks of its shape, shared memory and buffers.
  [[nodiscard]] const std::vector<Limit>& limits() const { return limits_; }
  // The formula with the values of the parameters that must match, and with all that is then constant worked out.
  [[nodiscard]] Expression folded(const Expression& formula) const;

  // Whether the limits hold for a problem, and its parameters match where they must.
  [[nodiscard]] bool suits(const Settings& parameters) const;
  // The quotients that the grid rounds up, and that change with the problem.
  [[nodiscard]] std::vector<Expression> rounded_quotients() const;

  // For a case that is known to be faulty at some problem: every parameter must then match.
  void confine() { is_confined_ = true; }
  [[nodiscard]] bool is_confined() const { return is_confined_; }

 private:
  void fix_parameters_of(const Expression& formula);
  void add_shape_limits();
  void add_call_limits(const Described& described, const VariantDescription& variant);
  void fix_untold_sizes(const Described& described, const VariantDescription& variant);

  CaseFormulas formulas_;
  std::set<std::string> fixed_;  // In lower case.
  std::vector<Limit> limits_;
  bool is_confined_ = false;
};

}  // namespace warpsweep
