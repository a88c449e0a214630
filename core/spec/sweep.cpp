#include "spec/sweep.hpp"

#include <fmt/format.h>

#include "model/text.hpp"
#include "spec/nodes.hpp"

namespace warpsweep {
namespace {

Range read_range(const YamlNode& node) {
  allow_keys(node, {"from", "to", "step", "times"}, " in a range");
  const YamlNode* from = node.find("from");
  const YamlNode* to = node.find("to");
  const YamlNode* step = node.find("step");
  const YamlNode* times = node.find("times");
  if (from == nullptr || to == nullptr) node.value.where.fail("a range needs both `from` and `to`");
  if (step != nullptr && times != nullptr) times->key.where.fail("a range takes `step` or `times`, not both");
  if (times != nullptr) return {scalar(*from), scalar(*to), scalar(*times), true};
  return {scalar(*from), scalar(*to), step != nullptr ? scalar(*step) : Text{"1", node.value.where}, false};
}

// YAML cuts `[Shape<64, 64>]` at the comma. This joins the last value to the earlier ones of the same template.
void rejoin_template(Axis& axis) {
  std::string whole;
  for (size_t i = axis.items.size(); i-- > 0;) {
    if (!std::holds_alternative<Text>(axis.items[i])) return;
    Text& piece = std::get<Text>(axis.items[i]);
    whole = whole.empty() ? piece.text : fmt::format("{}, {}", piece.text, whole);
    if (std::ranges::count(whole, '<') < std::ranges::count(whole, '>')) continue;
    if (i + 1 < axis.items.size() && !is_identifier(trimmed(piece.text.substr(0, piece.text.find_first_of(":< ")))))
      return;
    piece.text = whole;
    axis.items.resize(i + 1);
    return;
  }
}

Axis read_axis(const Text& name, const YamlNode& node) {
  Axis axis{lower(name.text), name.where, {}, short_name(name.text)};
  for (const YamlNode* item : items_of(&node)) {
    if (item->kind == Form::list) {
      item->value.where.fail("an axis takes no list within a list; write a shape as 32x8, and use `zip` to pair axes");
    }
    if (item->kind == Form::mapping) {
      axis.items.emplace_back(read_range(*item));
    } else {
      axis.items.emplace_back(scalar(*item, "`" + name.text + "`"));
      rejoin_template(axis);
    }
  }
  if (axis.items.empty())
    name.where.fail(fmt::format("`{}` has no values; give one, or leave the axis out", name.text));
  return axis;
}

Axis read_macro(const Text& name, const YamlNode& node) {
  if (!is_identifier(name.text)) name.where.fail(fmt::format("`{}` cannot name a macro", name.text));
  return read_axis({std::string(macro_prefix) + name.text, name.where}, node);
}

// [rows, cols] is one group; [[a, b], [c, d]] is two.
std::vector<std::vector<Text>> read_zips(const YamlNode& node) {
  const bool several = node.kind == Form::list && !node.children.empty() && node.children.front().kind == Form::list;
  std::vector<std::vector<Text>> zips;
  for (const YamlNode* group : several ? items_of(&node) : std::vector{&node}) {
    zips.push_back(scalars(group, "an axis in `zip`"));
    if (zips.back().size() < 2) group->value.where.fail("`zip` takes a list of two or more axes, such as [rows, cols]");
  }
  return zips;
}

}  // namespace

void refuse_thousands(const Axis& axis) {
  std::vector<int> numbers;
  const Text* previous = nullptr;
  const Text* thousands = nullptr;
  bool has_spaced_comma = false;
  for (const auto& item : axis.items) {
    const Text* value = std::get_if<Text>(&item);
    if (value == nullptr || value->text.empty() || value->text.size() > 3 ||
        value->text.find_first_not_of("0123456789") != std::string::npos)
      return;
    const bool is_tight = previous != nullptr && value->where.line == previous->where.line &&
                          value->where.column == previous->at(previous->text.size() + 1).column;
    if (is_tight && value->text.size() != 3) return;
    if (is_tight && thousands == nullptr) thousands = previous;
    has_spaced_comma |= previous != nullptr && !is_tight;
    numbers.push_back(std::stoi(value->text));
    previous = value;
  }
  if (thousands == nullptr || !has_spaced_comma || std::ranges::is_sorted(numbers) ||
      std::ranges::is_sorted(numbers, std::greater{}))
    return;
  thousands->where.fail(
      "in a list, a comma starts the next value; write thousands as 16_384 or 16384, and a space after each comma");
}

void add_axes(std::vector<Axis>& axes, const YamlNode& node) {
  const auto add = [&](Axis axis) {
    if (find_named(axes, axis.name) != nullptr)
      axis.where.fail(fmt::format("`{}` is given twice; keep one", axis.spelling));
    axes.push_back(std::move(axis));
  };
  if (node.key.text == "define") {
    for (const YamlNode& child : entries(node, "`define`", "{TILE: [16, 32]}"))
      add(read_macro(child.spelled_key(), child));
  } else if (is_macro(node.key.text)) {
    add(read_macro({node.key_spelling.substr(macro_prefix.size()), node.key.where}, node));
  } else {
    add(read_axis(node.spelled_key(), node));
  }
}

Sweep read_sweep(const YamlNode& node, const YamlNode* shared_benchmark) {
  Sweep sweep;
  const YamlNode* benchmark = shared_benchmark;
  for (const YamlNode& child : entries(node, "a sweep", "n: [1024, 2048]")) {
    if (child.key.text == "benchmark") {
      benchmark = &child;
    } else if (child.key.text == "where") {
      sweep.conditions = scalars(&child, "a condition");
    } else if (child.key.text == "zip") {
      sweep.zips = read_zips(child);
    } else {
      add_axes(sweep.axes, child);
    }
  }
  if (benchmark == nullptr) node.value.where.fail("no `benchmark` is named; `warpsweep list` shows the choices");
  sweep.benchmark = benchmark->kind == Form::mapping ? Text{read_description(*benchmark).name, benchmark->key.where}
                                                     : scalar(*benchmark);
  return sweep;
}

}  // namespace warpsweep
