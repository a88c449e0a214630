// A case's knobs, shape and other numbers as formulas in its problem's parameters, so that the case can serve another
// problem. A record has only values: `block: min(cols, 1024)` is stored as "512".
#pragma once

#include <deque>

#include "described/described.hpp"
#include "plan/space.hpp"

namespace warpsweep {

// Every GPU so far has these limits.
constexpr std::array<int64_t, 3> largest_grid{(int64_t{1} << 31) - 1, 65535, 65535}, largest_block{1024, 1024, 64};

// A formula names only parameters, `sms`, and the `NAME.size` of a buffer whose data file gives its size.
class CaseFormulas {
 public:
  // `spaces` are the run's. `described` is null for a plugin's case. All must outlive this object.
  CaseFormulas(const std::deque<Space>& spaces, const Described* described, Record record);

  [[nodiscard]] const Record& record() const { return record_; }
  [[nodiscard]] const Benchmark& benchmark() const { return space_->benchmark(); }

  // The formula of an expression from the spec.
  [[nodiscard]] Expression of(const Expression& expression) const;
  [[nodiscard]] Expression of(const Text& text) const { return of(described_->aliases.read(text)); }
  // Of a parameter, knob or macro.
  [[nodiscard]] Expression of_axis(const std::string& name) const;
  // Three sides. The case must take its shape from the runner.
  [[nodiscard]] std::vector<Expression> block() const;
  // Three sides, or none where a plugin's own code works the grid out.
  [[nodiscard]] std::vector<Expression> grid() const;
  // The grid that a described variant needs to cover the problem. Empty if any grid will do.
  [[nodiscard]] std::vector<Expression> covering_grid() const;
  // The sweep's `where`, as far as it applies to the case.
  [[nodiscard]] std::vector<Expression> conditions() const;
  // The parameters behind each axis whose value the sweep does not give, as after --winners-of.
  [[nodiscard]] std::vector<std::string> untraced_parameters() const;

  // What a formula comes to where these parameters replace the case's own. Both throw a UserError if it has no value.
  [[nodiscard]] Value value_at(const Settings& parameters, const Expression& formula) const;
  [[nodiscard]] Case case_at(const Settings& parameters) const;

 private:
  [[nodiscard]] Value own_value(const Expression& name) const;
  [[nodiscard]] Lookup lookup_at(const Settings& parameters) const;
  [[nodiscard]] std::optional<Sides> item_that_gave(const Space::Dimension& axis) const;
  [[nodiscard]] std::vector<Expression> sides_of(const std::string& axis) const;
  [[nodiscard]] Expression size_of(const BufferDescription& buffer) const;
  [[nodiscard]] bool has_auto_grid() const { return record_.which.launch->grid == "auto"; }

  const Space* space_ = nullptr;
  const Described* described_;
  Record record_;
  mutable std::map<const Space::Dimension*, std::optional<Sides>> items_;
};

// Adds sides of 1, to make three.
std::vector<Expression> three_sides(std::vector<Expression> sides);

}  // namespace warpsweep
