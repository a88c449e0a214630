// The cases that one mapping of `sweep` gives for one variant.
#pragma once

#include <functional>
#include <string>
#include <unordered_map>
#include <vector>

#include "plan/axis.hpp"

namespace warpsweep {

// The variants that the sweep names, or all of them, each once.
std::vector<const Variant*> swept_variants(const Sweep& sweep, const Benchmark& benchmark);

class Product {
 public:
  // A condition that names anything this variant lacks is left out.
  Product(const Sweep& sweep, const Benchmark& benchmark, const Variant& variant,
          const std::vector<Expression>& conditions, const Aliases& aliases);

  // Before any condition. A double, so that it cannot overflow.
  [[nodiscard]] double combinations() const;
  // Of those, how many pass the conditions. It stops counting above `enough`, and works out only what they read.
  [[nodiscard]] double count_passing(double enough) &&;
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
    const Location* origin = nullptr;
    size_t last_wheel = 0;  // Of those that it depends on. A later wheel turns faster.
  };
  // Zipped dimensions turn with one wheel.
  struct Wheel {
    uint64_t size = 1, at = 0;
    std::vector<uint64_t> stops{};  // If it passes over some of its dimensions' values, the rest.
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

  void add_dimension(const Sweep& sweep, const std::string& name, const Aliases& aliases);
  void order_from(size_t index, std::vector<size_t>& path);
  void make_wheels(const Sweep& sweep);
  void keep_if_it_applies(const Expression& condition);
  Dimension& dimension(const std::string& name);

  [[nodiscard]] Value look_up(const Expression& name) const;
  void evaluate_dimension(Dimension& dimension, const Lookup& lookup);
  [[nodiscard]] bool passes(const Lookup& lookup);
  Case make_case();
  // Calls `visit` with each combination that passes in hand, until it returns false.
  void turn(const std::function<bool()>& visit);

  const Benchmark* benchmark_;
  const Variant* variant_;
  std::vector<Dimension> dimensions_;
  std::unordered_map<std::string, Reference> references_;
  std::vector<size_t> order_;  // The dimensions that the case needs, each after those that it uses.
  std::vector<Wheel> wheels_;
  std::vector<Condition> conditions_;
};

}  // namespace warpsweep
