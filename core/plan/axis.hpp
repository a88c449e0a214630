// An axis of the spec, read as the type that the benchmark declares for it.
#pragma once

#include <optional>
#include <vector>

#include "model/benchmark.hpp"
#include "spec/expression.hpp"
#include "spec/spec.hpp"

namespace warpsweep {

// The name of the multiprocessor count, which only a device knows.
constexpr std::string_view sms_name = "sms";

enum class AxisType { number, word, block, grid };

// A value is one expression, or one for each side of a shape. A word, `auto` included, is a constant.
using Sides = std::vector<Expression>;

class AxisValues {
 public:
  // `words` are the choices of a word axis.
  AxisValues(const Axis& axis, AxisType type, const std::vector<std::string>& words, const Aliases& aliases = {});

  [[nodiscard]] uint32_t size() const { return static_cast<uint32_t>(items_.back().end); }
  [[nodiscard]] Sides at(uint32_t index) const;
  // A number or word, a shape's sides, or as `evaluate_grid` gives it.
  void evaluate_at(uint32_t index, const Lookup& lookup, std::vector<Value>& sides) const;
  [[nodiscard]] const Location& where(uint32_t index) const { return item_at(index).sides.front().where; }
  [[nodiscard]] std::vector<const Expression*> names() const;
  // Of its largest value's expressions.
  [[nodiscard]] uint64_t node_count() const;

 private:
  // A range, which is never written out in full.
  struct Progression {
    Value from, by;
    bool geometric = false;
    bool per_sm = false;  // Each value is a multiple of `sms`.
  };
  struct Item {
    Sides sides;  // For a range, its first value.
    std::optional<Progression> progression;
    uint64_t begin = 0, end = 0;
  };

  void add(Sides sides, std::optional<Progression> progression, uint64_t count);
  void add_range(const Range& range, AxisType type, const Aliases& aliases);
  static Value term(const Progression& progression, uint64_t index);
  [[nodiscard]] const Item& item_at(uint32_t index) const;

  AxisType type_;
  std::vector<Item> items_;
};

// If `words` are those of a boolean, the one that `text` stands for: "true" for `yes`.
std::optional<std::string> truth_word_among(const std::vector<std::string>& words, const std::string& text);

// A grid's sides; or one word, which is `auto` or the canonical text of a grid that needs `sms`.
std::vector<Value> evaluate_grid(const Sides& sides, const Lookup& lookup);
// The canonical text of a block's or grid's evaluated sides.
std::string shape_text(const std::vector<Value>& sides, AxisType type, const Location& where);

// `value` as `parameter` takes it, or an error that says what it takes.
Value checked_value(const Parameter& parameter, const Value& value, const Location& where);

}  // namespace warpsweep
