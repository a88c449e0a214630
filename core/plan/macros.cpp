#include "plan/macros.hpp"

#include <fmt/format.h>

#include "model/element_type.hpp"
#include "model/text.hpp"
#include "plan/axis.hpp"
#include "plan/inference.hpp"
#include "plan/names.hpp"

namespace warpsweep {
namespace {

// For a source that asks #ifdef.
constexpr std::string_view undefined_word = "undefined";

// `block`, which is its volume, or `block.x`.
std::optional<Value> block_value(const Case& which, const std::string& name) {
  if (!which.launch || !name.starts_with("block")) return {};
  std::vector<Value> sides;
  for (const Expression& side : parse_shape({which.launch->block, {}})) sides.push_back(evaluate_constant(side));
  return side_named(to_shape(sides, {}, "the block"), "block", name);
}

std::optional<Value> value_within(const Benchmark& benchmark, const Case& which, const std::string& name,
                                  std::vector<const Parameter*> open) {
  for (const Settings* settings : {&which.problem->params, &which.knobs}) {
    if (const Setting* setting = find_named(*settings, name)) return setting->value;
  }
  const std::vector<const Parameter*> all = declarations(benchmark);
  const auto found = std::ranges::find_if(all, [&](const Parameter* one) { return same_name(one->name, name); });
  if (found == all.end()) return block_value(which, name);
  const Parameter& parameter = **found;
  if (parameter.formula.empty()) return parameter.preset;

  const Location where{fmt::format("the first value of `{}`", short_name(parameter.name))};
  if (contains(open, &parameter)) where.fail("it depends on itself; give one axis of the circle a number");
  open.push_back(&parameter);
  const Value value = evaluate(parse_expression({parameter.formula, where}), [&](const Expression& used) {
    const std::optional<Value> known = value_within(benchmark, which, used.name(), open);
    if (!known) where.fail(fmt::format("it cannot depend on `{}`", used.name()));
    return *known;
  });
  return checked_value(parameter, value, where);
}

}  // namespace

std::vector<Parameter> read_macros(const std::vector<Axis>& axes, Aliases aliases) {
  // The spec's own spelling and order come last among the axes, after those of --set.
  std::vector<std::string> names;
  for (const bool is_from_spec : {true, false}) {
    for (const Axis& axis : axes) {
      if (!is_macro(axis.name) || (axis.where.line > 0) != is_from_spec || contains(names, axis.name)) continue;
      names.push_back(axis.name);
      aliases.macros.push_back(axis.spelling);
    }
  }
  std::vector<Parameter> macros;
  for (size_t i = 0; i < names.size(); ++i) {
    std::vector<Axis> own = axes;
    std::erase_if(own, [&](const Axis& axis) { return axis.name != names[i]; });
    macros.push_back(infer_parameter(std::string(macro_prefix) + aliases.macros[i], own, aliases));
  }
  return macros;
}

std::optional<Value> side_named(const Dim3& shape, const std::string& shape_name, const std::string& name) {
  if (name == shape_name) return static_cast<int64_t>(shape.x * shape.y * shape.z);
  for (size_t side = 0; side < side_suffixes.size(); ++side) {
    if (name == shape_name + side_suffixes.at(side))
      return static_cast<int64_t>(std::array{shape.x, shape.y, shape.z}.at(side));
  }
  return {};
}

std::optional<Value> value_in(const Benchmark& benchmark, const Case& which, const std::string& name) {
  return value_within(benchmark, which, name, {});
}

std::string cpp_text(const Value& value, const Benchmark& benchmark, const Case& which) {
  std::string text = to_text(value);
  if (std::holds_alternative<double>(value) && text.find_first_of(".e") == std::string::npos) return text + ".0";
  if (!is_word(value)) return text;
  if (contains(names_of(benchmark.params), text)) text = to_text(value_in(benchmark, which, text).value_or(text));
  const ElementType* type = find_element_type(text);
  return type != nullptr ? std::string(type->cpp_name) : text;
}

std::vector<MacroValue> macros_in(const Benchmark& benchmark, const Case& which) {
  std::vector<MacroValue> macros;
  for (const Parameter& macro : benchmark.macros) {
    const std::string text = cpp_text(value_in(benchmark, which, macro.name).value_or(macro.preset), benchmark, which);
    macros.push_back({short_name(macro.name), text == undefined_word ? std::nullopt : std::optional(text)});
  }
  return macros;
}

}  // namespace warpsweep
