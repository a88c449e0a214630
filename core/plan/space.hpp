// The cases that one mapping of `sweep` could give for one variant, as choices and conditions. It lists none of them.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

#include "plan/axis.hpp"

namespace warpsweep {

// For each of a space's choices, which of its values is taken.
using Point = std::vector<uint32_t>;
using SharedExpression = std::shared_ptr<const Expression>;

// The variants that the sweep names, or all of them, each once.
std::vector<const Variant*> swept_variants(const Sweep& sweep, const Benchmark& benchmark);

// The benchmark and the variant must outlive it.
class Space {
 public:
  // An axis, whether the sweep gives it or it keeps its default.
  struct Dimension {
    std::string name;
    AxisType type = AxisType::number;
    const Parameter* parameter = nullptr;
    AxisValues values;
    bool in_case = true;  // False for a knob or shape that this variant lacks.
    // Its value is number `positions[point[choice]]`. With no choice that index is 0, and with no positions, itself.
    std::optional<size_t> choice{};
    std::vector<uint32_t> positions{};
    std::vector<size_t> depends_on{};  // Choices: its own, and those of the axes that its values name.
    uint64_t cost = 0;                 // To evaluate, in nodes of expressions.
  };
  // An axis with several values, or zipped ones. They are in the sweep's order.
  struct Choice {
    uint32_t size = 0;
    std::vector<size_t> dimensions{};  // That take their value by it.
    std::vector<size_t> dependents{};  // Those, and the ones that name them.
    std::vector<size_t> conditions{};
  };
  struct Condition {
    SharedExpression expression;
    std::vector<size_t> choices{};
    uint64_t cost = 0;
    bool names_grid = false;
    std::function<bool(const Point&)> allows{};  // In place of an expression.
  };
  // What a name in an expression stands for.
  struct Reference {
    size_t dimension = 0;
    std::optional<size_t> side;
  };

  // Each part of an `and` is a condition of its own. One that names anything this variant lacks is left out.
  Space(const Sweep& sweep, const Benchmark& benchmark, const Variant& variant,
        const std::vector<SharedExpression>& conditions, const Aliases& aliases);

  // The same with one more condition, which may read every choice.
  [[nodiscard]] Space limited_to(std::function<bool(const Point&)> allows) const;

  [[nodiscard]] const Benchmark& benchmark() const { return *benchmark_; }
  [[nodiscard]] const Variant& variant() const { return *variant_; }
  // Of its sweep.
  [[nodiscard]] const Location& where() const { return where_; }
  [[nodiscard]] const std::vector<Dimension>& dimensions() const { return dimensions_; }
  [[nodiscard]] const std::vector<Choice>& choices() const { return choices_; }
  [[nodiscard]] const std::vector<Condition>& conditions() const { return conditions_; }
  // `name` is in lower case.
  [[nodiscard]] const Reference& reference(const std::string& name) const { return references_.at(name); }

  // Of these choices, before any condition. A double, so that it cannot overflow.
  [[nodiscard]] double combinations(const std::vector<size_t>& choices) const;
  [[nodiscard]] std::vector<size_t> all_choices() const;
  // Those that the parameters depend on, which tell problems apart; and the rest.
  [[nodiscard]] std::vector<size_t> problem_choices() const;
  [[nodiscard]] std::vector<size_t> knob_choices() const;

 private:
  void add_dimension(const Sweep& sweep, const std::string& name, const Aliases& aliases);
  void add_after_its_names(size_t index, std::vector<size_t>& path, std::vector<size_t>& order) const;
  [[nodiscard]] std::vector<size_t> zip_leaders(const Sweep& sweep) const;
  void make_choices(const Sweep& sweep, const std::vector<size_t>& needed);
  void trace_dependencies(const std::vector<size_t>& needed);
  void keep_if_it_applies(const SharedExpression& expression);
  void add_condition(Condition condition);

  const Benchmark* benchmark_;
  const Variant* variant_;
  Location where_;
  std::vector<Dimension> dimensions_;
  std::unordered_map<std::string, Reference> references_;
  std::vector<Choice> choices_;
  std::vector<Condition> conditions_;
};

}  // namespace warpsweep
