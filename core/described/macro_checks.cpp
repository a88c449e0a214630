#include "described/macro_checks.hpp"

#include <fmt/format.h>

#include "build/scan.hpp"
#include "build/source.hpp"
#include "described/uses.hpp"
#include "model/text.hpp"
#include "plan/inference.hpp"
#include "system/host.hpp"

namespace warpsweep {
namespace {

void require_mentioned(const Axis& macro, const std::string& code, const std::string& files) {
  if (find_word(code, macro.spelling) != std::string::npos) return;
  std::vector<std::string> names;
  for (const std::string& name : identifiers_in(code)) {
    if (name != lower(name) || same_name(name, macro.spelling)) names.push_back(name);
  }
  const std::string near = suggest(macro.spelling, names);
  macro.where.fail(fmt::format(
      "{} never mentions the macro `{}`; {}", files, macro.spelling,
      near.ends_with('?') ? near
                          : "a value that only the launch uses is a knob, and a library's macro goes in `flags`"));
}

void require_values_count(const Axis& macro, const std::string& code) {
  const std::string& name = macro.spelling;
  for (const Directive& directive : directives_in(code)) {
    if (directive.name == "define" && directive.rest.starts_with(name + "("))
      macro.where.fail(fmt::format("the source's `{}` takes arguments, and `define` gives only plain values", name));
  }
  if (const MacroUses uses = uses_of_macro(code, name); uses.is_read || !uses.is_tested) return;
  for (const Text& value : texts_in({macro})) {
    if (value.text != "0" && !same_name(value.text, "false")) continue;
    value.where.fail(
        fmt::format("the source asks only whether `{}` is defined, so {} would turn it on; write [undefined, 1]", name,
                    value.text));
  }
}

// The command line may replace a flag's value, but a spec that gives two has forgotten one.
void require_not_in_flags(const Axis& macro, const Source& source) {
  for (const std::string& flag : source.flags) {
    if (macro.where.line > 0 && flag.substr(0, flag.find('=')) == "-D" + macro.spelling)
      macro.where.fail(fmt::format("`flags` has {} too; keep one", flag));
  }
}

// Those that a call or a macro brings to the kernel, in lower case.
std::vector<std::string> names_reaching_kernels(const Described& described, const std::vector<Axis>& swept) {
  std::vector<Axis> axes = swept;
  std::vector<std::string> names{"call"};
  for (const Parameter& macro : described.benchmark.macros) names.push_back(lower(macro.name));
  for (const VariantDescription& variant : described.description.variants) {
    Axis& call = axes.emplace_back(Axis{"call", variant.where, {}});
    for (const Text& text : variant.call.arguments) call.items.emplace_back(text);
    for (const Text& text : variant.call.template_arguments.value_or(std::vector<Text>{}))
      call.items.emplace_back(text);
  }
  add_names_behind(names, axes, described.aliases);
  return names;
}

void require_no_other_macro(const Text& name, const std::vector<Axis>& swept) {
  for (const Axis& axis : swept) {
    if (!is_macro(axis.name) || axis.spelling != name.text) continue;
    if (std::ranges::all_of(texts_in({axis}), [&](const Text& value) { return value.text == name.text; })) continue;
    name.where.fail(fmt::format(
        "`{0}` is a macro under `define` too; keep one, or write `{0}: {0}` there to give the macro this value",
        name.text));
  }
}

void notice_if_other(const NamedText& given, const std::vector<Axis>& swept, const Declared& fixed, bool is_macro) {
  std::vector<Axis> own = swept;
  std::erase_if(own, [&](const Axis& axis) { return !same_name(axis.name, fixed.name); });
  const std::vector<Text> values = own.empty() ? std::vector{given.value} : texts_in(own);
  if (std::ranges::all_of(values, [&](const Text& value) { return value.text == fixed.value; })) return;
  notice(
      fmt::format("the source's own `{0}` stays {1}, whatever the spec's is; {2}`define: {{{0}: {0}}}` under `sweep` "
                  "would change it",
                  fixed.name, fixed.value, is_macro ? "" : "if it were a macro, "));
}

}  // namespace

void check_macros(const std::vector<Axis>& axes, const std::vector<Source>& sources) {
  std::string code;
  std::vector<std::string> paths;
  for (const Source& source : sources) {
    if (language_of(source) == Language::cuda) code += code_of(source);
    paths.push_back(shown_path(source));
  }
  for (const Axis& axis : axes) {
    if (!is_macro(axis.name)) continue;
    for (const Source& source : sources) {
      if (language_of(source) != Language::cuda)
        axis.where.fail(fmt::format("{} is compiled already, so it has no macros", shown_path(source)));
      require_not_in_flags(axis, source);
    }
    require_mentioned(axis, code, join(paths, " or "));
    require_values_count(axis, code);
  }
}

void check_names_shared_with_source(const Described& described, const std::vector<Axis>& swept) {
  if (language_of(*described.source) != Language::cuda) return;
  const std::string code = code_of(*described.source);
  const std::vector<Declared> macros = definitions_in(code);
  const std::vector<Declared> constants = named_numbers_in(code);
  const std::vector<std::string> reaching = names_reaching_kernels(described, swept);
  const Description& description = described.description;
  for (const auto* axes : {&description.params, &description.knobs}) {
    for (const NamedText& given : *axes) {
      const Text& name = given.name;
      require_no_other_macro(name, swept);
      if (contains(reaching, lower(name.text))) continue;
      const auto macro = std::ranges::find(macros, name.text, &Declared::name);
      const auto constant = std::ranges::find(constants, name.text, &Declared::name);
      if (macro != macros.end() && axes == &description.knobs) {
        name.where.fail(fmt::format(
            "`{}` is a macro in the source, and a knob would not change it; move it to `define`, under `sweep`",
            name.text));
      }
      if (macro != macros.end()) notice_if_other(given, swept, *macro, true);
      if (constant != constants.end()) notice_if_other(given, swept, *constant, false);
    }
  }
}

}  // namespace warpsweep
