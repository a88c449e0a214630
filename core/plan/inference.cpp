#include "plan/inference.hpp"

#include <fmt/format.h>

#include <cctype>

#include "model/element_type.hpp"
#include "model/regex.hpp"
#include "model/text.hpp"
#include "spec/buffers.hpp"

namespace warpsweep {
namespace {

// What the compiler is to read: `float`, `Layout::row`, `unsigned int`; and in a macro, a number whose
// spelling gives its type, as that of `0.5f` or `0xffffffff` does.
bool is_word(const Text& value, const Aliases& aliases, bool is_of_macro) {
  static const Regex cpp_word(R"([A-Za-z_][\w: <>]*(<[\w: <>,]*>[\w:]*)?\*?)", Regex::icase);
  static const Regex typed_number(R"(-?[\d.]+(e[-+]?\d+)?(f|u|l|ul|ll|ull)|0x[\da-f]+[ul]+|0x[\da-f]{8,})",
                                  Regex::icase);
  constexpr size_t longest_word = 200;
  if (value.text.size() > longest_word) return false;
  if (!std::regex_match(value.text, cpp_word)) return is_of_macro && std::regex_match(value.text, typed_number);
  return value.text.ends_with('>') || !aliases.knows(split(value.text, " <>").front());
}

}  // namespace

Parameter word_parameter(const std::string& name, const std::vector<Text>& values) {
  Parameter parameter{name, "", values.front().text, {}, {}, {}};
  std::vector<std::string> words;
  for (const Text& value : values) {
    const auto is_allowed = [&](char c) {
      return std::isalnum(static_cast<unsigned char>(c)) != 0 || contains(std::string_view("_.:+-*<> "), c) ||
             (c == ',' && contains(value.text, '<'));
    };
    if (!std::ranges::all_of(value.text, is_allowed)) {
      value.where.fail(fmt::format(
          "`{}` takes words, which may hold only letters, digits, spaces and _.:+-*<>, and commas within <>",
          short_name(name)));
    }
    if (!contains(words, value.text)) words.push_back(value.text);
  }
  // A macro's ON or YES may be the source's own name.
  const auto is_truth = [&](const std::string& word) {
    return truth_of(word) && (!is_macro(name) || word == lower(word) || word == "True" || word == "False");
  };
  if (std::ranges::all_of(words, is_truth)) {
    parameter.preset = truth_of(words.front()) == true ? "true" : "false";
    words = {"false", "true"};
  } else if (name == "dtype" || (!is_macro(name) && find_element_type(words.front()) != nullptr)) {
    parameter.preset = element_type_word(words.front());
    words = element_type_names();
    if (!contains(words, to_text(parameter.preset)))
      values.front().where.fail(
          fmt::format("unknown dtype `{}`; {}", values.front().text, suggest(values.front().text, words)));
  }
  parameter.choices.assign(words.begin(), words.end());
  return parameter;
}

std::vector<Text> texts_in(const std::vector<Axis>& axes) {
  std::vector<Text> texts;
  for (const Axis& axis : axes) {
    for (const auto& item : axis.items) {
      const auto* range = std::get_if<Range>(&item);
      texts.push_back(range != nullptr ? range->from : std::get<Text>(item));
      if (range != nullptr) texts.push_back(range->by);
    }
  }
  return texts;
}

bool is_written_as_real(const std::string& text) {
  static const Regex decimal(R"((^|[^\w.])(\d+\.\d*|\.\d+)f?(?![\w.]| ?[KMGT]i))");
  return std::regex_search(text.substr(0, 1000), decimal);
}

std::vector<Axis> axes_for(const Spec& spec, const std::string& benchmark, DeviceKind kind) {
  std::vector<Axis> axes = spec.overrides;
  if (kind == DeviceKind::emulator) axes.insert(axes.end(), spec.emulator.begin(), spec.emulator.end());
  for (const Sweep& sweep : spec.sweeps) {
    const std::string& named = sweep.benchmark.text;
    if (benchmark.empty() ? find_named(spec.descriptions, named) == nullptr : same_name(named, benchmark))
      axes.insert(axes.end(), sweep.axes.begin(), sweep.axes.end());
  }
  return axes;
}

Parameter infer_parameter(const std::string& name, const std::vector<Axis>& axes, const Aliases& aliases) {
  const std::vector<Text> values = texts_in(axes);
  if (std::ranges::any_of(values, [&](const Text& value) { return is_word(value, aliases, is_macro(name)); }))
    return word_parameter(name, values);

  bool is_real = false;
  for (const Text& value : values) {
    if (value.text.empty()) value.where.fail(fmt::format("`{}` needs a value", short_name(name)));
    const Expression expression = aliases.read(value);
    for (const Expression* used : names_in(expression)) {
      if (!aliases.knows(used->spelling)) used->where.fail(fmt::format("unknown name `{}`", used->spelling));
    }
    is_real |= is_written_as_real(value.text) ||
               (names_in(expression).empty() && std::holds_alternative<double>(evaluate_constant(expression)));
  }
  Parameter parameter{name, "", int64_t{0}, {}, {}, {}};
  if (const Expression first = aliases.read(values.front()); names_in(first).empty()) {
    parameter.preset = evaluate_constant(first);
  } else {
    parameter.formula = to_text(first);
  }
  if (is_real) parameter.preset = to_real(parameter.preset, values.front().where, "it");
  return parameter;
}

}  // namespace warpsweep
