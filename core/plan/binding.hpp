// One point of a space, and the values that its axes have there.
#pragma once

#include "plan/space.hpp"

namespace warpsweep {

// An axis is evaluated only when something reads it, so a `where` can guard one that would divide by zero.
// Whatever evaluates may throw a UserError. The space must outlive it.
class Binding {
 public:
  // At each choice's first value.
  explicit Binding(const Space& space);

  [[nodiscard]] const Space& space() const { return *space_; }
  [[nodiscard]] const Point& point() const { return point_; }
  void set(size_t choice, uint32_t index);
  void move_to(const Point& point);

  // One number or word, a shape's sides, or the text of a grid that needs a device.
  const std::vector<Value>& value_of(size_t dimension);
  Value evaluate(const Expression& expression);
  bool passes(const Space::Condition& condition);

  // Neither asks the conditions.
  Problem make_problem();
  Case make_case();

 private:
  struct Held {
    std::vector<Value> sides;
    bool is_current = false;
  };

  [[nodiscard]] uint32_t position_in(const Space::Dimension& dimension) const;
  Value look_up(const Expression& name);
  Settings settings_of(const std::vector<Parameter>& parameters);
  std::string shape_of(const std::string& name);

  const Space* space_;
  Point point_;
  std::vector<Held> held_;  // For each dimension.
};

}  // namespace warpsweep
