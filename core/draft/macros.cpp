#include "draft/macros.hpp"

#include <regex>

#include "build/commands.hpp"
#include "build/compiler.hpp"
#include "build/diagnostics.hpp"
#include "build/source.hpp"
#include "model/text.hpp"
#include "spec/spec.hpp"
#include "system/host.hpp"

namespace warpsweep {
namespace {

bool is_toolkits_macro(const std::string& name) {
  static const std::regex known(
      R"((_|CU|NV|THRUST_|U?INT\d*_|SIZE_|M_|WIN\d)\w*|NULL|NDEBUG|defined|true|false|and|or|not)");
  return std::regex_match(name, known);
}

bool is_called(const std::string& code, const std::string& name) {
  const size_t at = find_word(code, name);
  return at != std::string::npos && trimmed(std::string_view(code).substr(at + name.size())).starts_with('(');
}

std::vector<std::string> names_that_nvcc_lacks(const Source& source) {
  try {
    const Recipe recipe{std::make_shared<Source>(source), Target::cubin, assumed_architecture(source)};
    return undefined_names(Compiler::messages(recipe));
  } catch (const NoCompiler&) {
    notice("there is no nvcc here, so the draft lacks any macro that the source uses and does not define");
    return {};
  }
}

}  // namespace

std::string number_or_mark(const std::string& text) {
  static const std::regex arithmetic(R"([\d\s.+*/()<-]{1,80}|-?[\d.]{1,40}(e[-+]?\d{1,3})?[fu]?|true|false)");
  return std::regex_match(text, arithmetic) ? text : std::string(to_fill_in);
}

std::vector<Declared> macros_to_sweep(const Source& source) {
  const std::string code = without_disabled_code(code_of(source));
  const std::string own_code = without_disabled_code(without_comments(source.files.front().text));
  std::vector<Declared> macros;
  for (const Declared& macro : definitions_in(own_code)) {
    if (same_name(macro.name, "warp_size") || same_name(macro.name, "warpsize")) continue;
    if (number_or_mark(macro.value) != to_fill_in && uses_of_macro(code, macro.name).is_read &&
        find_named(macros, macro.name) == nullptr)
      macros.push_back(macro);
  }
  std::vector<std::string> lacking = names_that_nvcc_lacks(source);
  for (const Directive& directive : directives_in(own_code)) {
    if (!directive.name.starts_with("if") && directive.name != "elif") continue;
    std::ranges::remove_copy_if(identifiers_in(directive.rest), std::back_inserter(lacking), is_toolkits_macro);
  }
  const std::vector<std::string> defined = names_of(definitions_in(code));
  for (const std::string& name : lacking) {
    if (contains(defined, name) || is_called(code, name) || find_named(macros, name) != nullptr) continue;
    macros.push_back({"", name, std::string(uses_of_macro(code, name).is_read ? to_fill_in : "undefined, 1")});
  }
  return macros;
}

}  // namespace warpsweep
