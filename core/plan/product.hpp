// The cases that one mapping of `sweep` gives for one variant.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "plan/axis.hpp"

namespace warpsweep {

// The variants that the sweep names, or all of them. One entry for each value of the axis.
std::vector<const Variant*> swept_variants(const Sweep& sweep, const Benchmark& benchmark);

class Product {
 public:
  // `position` indexes swept_variants(). A condition that names anything this variant lacks is left out.
  Product(const Sweep& sweep, const Benchmark& benchmark, size_t position, const std::vector<Expression>& conditions);

  // Before any condition. A double, so that it cannot overflow.
  [[nodiscard]] double combinations() const;
  // The cases have no id yet.
  void for_each_case(const std::function<void(Case)>& take);

 private:
  struct Dimension {
    std::string name;
    AxisType type = AxisType::number;
    const Parameter* parameter = nullptr;
    AxisValues values;
    bool in_case = true;  // False for a knob or shape that this variant lacks.
    size_t wheel = 0;
    // The value in hand: one number or word, a shape's sides, or the text of a grid that needs a device.
    std::vector<Value> current{};
    Location origin{};
  };
  // Zipped dimensions turn with one wheel.
  struct Wheel {
    uint64_t begin = 0, end = 0, at = 0;
  };
  // What a name in an expression stands for.
  struct Reference {
    size_t dimension = 0;
    std::optional<size_t> side;
  };
  struct Condition {
    const Expression* expression = nullptr;
    bool names_grid = false;
  };

  void add_dimension(const Sweep& sweep, const std::string& name);
  void order_from(size_t index, std::vector<size_t>& path);
  void make_wheels(const Sweep& sweep, size_t position);
  void keep_if_it_applies(const Expression& condition);
  Dimension& dimension(std::string_view name);

  [[nodiscard]] Value look_up(const Expression& name) const;
  void evaluate_dimension(Dimension& dimension, const Lookup& lookup);
  [[nodiscard]] bool passes(const Lookup& lookup);
  Case make_case();
  bool advance();

  const Benchmark* benchmark_;
  const Variant* variant_;
  std::vector<Dimension> dimensions_;
  std::map<std::string, Reference, std::less<>> references_;
  std::vector<size_t> order_;  // The dimensions that the case needs, each after those that it uses.
  std::vector<Wheel> wheels_;
  std::vector<Condition> conditions_;
};

}  // namespace warpsweep
