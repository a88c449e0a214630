#include "described/macro_checks.hpp"

#include <fmt/format.h>

#include "build/scan.hpp"
#include "build/source.hpp"
#include "described/uses.hpp"
#include "model/regex.hpp"
#include "model/text.hpp"
#include "plan/axis.hpp"
#include "plan/inference.hpp"
#include "plan/macros.hpp"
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
  if (const MacroUses uses = uses_of_names(code)[name]; uses.is_read || !uses.is_tested) return;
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
    for (const Text& name : variant.code.names()) call.items.emplace_back(name);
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

// Every piece of the spec in which a name matches in any letter case.
std::vector<Text> texts_with_names(const Spec& spec, const Description& description, const std::vector<Axis>& swept) {
  std::vector<Text> texts = texts_in(swept);
  for (const auto* named : {&spec.lets, &description.params, &description.knobs}) {
    for (const NamedText& one : *named) texts.push_back(one.value);
  }
  // A value such as `Shape<64, 64>` or `Layout::row` goes to the compiler as it is.
  std::erase_if(
      texts, [](const Text& value) { return value.text.ends_with('>') || value.text.find("::") != std::string::npos; });
  const auto add = [&](std::initializer_list<std::optional<Text>> more) {
    for (const std::optional<Text>& text : more) {
      if (text) texts.push_back(*text);
    }
  };
  const auto add_all = [&](const std::vector<Text>& more) { texts.insert(texts.end(), more.begin(), more.end()); };
  for (const Axis& axis : swept) {
    if (!is_macro(axis.name) && axis.where.line > 0) texts.push_back({axis.spelling, axis.where});
  }
  add_all(spec.conditions);
  for (const Sweep& sweep : spec.sweeps) {
    if (same_name(sweep.benchmark.text, description.name)) add_all(sweep.conditions);
  }
  add({description.items, description.bytes, description.flops});
  for (const BufferDescription& buffer : description.buffers) {
    add_all(buffer.shape);
    add({buffer.fill, buffer.unordered, buffer.type});
    add_all(buffer.random);
  }
  for (const VariantDescription& variant : description.variants) {
    add({variant.threads, variant.grid, variant.block, variant.shared, variant.cluster});
    add_all(variant.call.arguments);
    add_all(variant.call.template_arguments.value_or(std::vector<Text>{}));
  }
  return texts;
}

}  // namespace

void require_exact_names(const Spec& spec, const Described& described, const std::vector<Axis>& swept) {
  if (language_of(*described.source) != Language::cuda) return;
  const Description& description = described.description;
  std::vector<std::string> own = short_names_of(described.benchmark.macros);
  own.insert(own.end(), {"block", "grid", std::string(sms_name)});
  for (const auto* named : {&spec.lets, &description.params, &description.knobs}) {
    for (const NamedText& one : *named) own.push_back(one.name.text);
  }
  static const Regex member(R"((::|\.)\s*[A-Za-z_]\w*)");
  std::optional<std::set<std::string>> defined;
  for (const Text& text : texts_with_names(spec, description, swept)) {
    for (const std::string& word : identifiers_in(std::regex_replace(text.text, member, " "))) {
      const auto alike = std::ranges::find_if(own, [&](const std::string& name) { return same_name(name, word); });
      if (alike == own.end() || contains(own, word) || described.buffer_named(word) != nullptr) continue;
      if (!defined) defined = names_at_file_scope(code_of(*described.source));
      if (!defined->contains(word)) continue;
      text.where.fail(fmt::format(
          "the source defines `{0}`, and the spec has `{1}`; write `{1}` for the spec's, and for the source's, "
          "its value, or a macro `{0}` under `define` in `sweep`",
          word, *alike));
    }
  }
}

void tell_of_undefined_macros(const Described& described) {
  const Source& source = *described.source;
  if (language_of(source) != Language::cuda) return;
  std::vector<std::string> names = macros_tested_in(without_disabled_code(without_comments(source.files.front().text)));
  if (names.empty()) return;
  const std::set<std::string> defined = names_at_file_scope(code_of(source));
  const std::string flags =
      join(source.flags, " ") + environment("NVCC_PREPEND_FLAGS") + " " + environment("NVCC_APPEND_FLAGS");
  std::erase_if(names, [&](const std::string& name) {
    return defined.contains(name) || contains(short_names_of(described.benchmark.macros), name) ||
           find_word(flags, "D" + name) != std::string::npos;
  });
  if (names.empty()) return;
  notice(
      fmt::format("{} tests `{}`, which nothing here defines; if your own build does, add that to `flags` or `define`",
                  shown_path(source), join(names, "`, `")));
}

void check_macros(const std::vector<Axis>& axes, const std::vector<Source>& sources, std::string code) {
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
