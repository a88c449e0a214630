#include "draft/macros.hpp"

#include "build/source.hpp"
#include "model/regex.hpp"
#include "model/text.hpp"
#include "spec/spec.hpp"

namespace warpsweep {
namespace {

bool is_called(const std::string& code, const std::string& name) {
  const size_t at = find_word(code, name);
  return at != std::string::npos && trimmed(std::string_view(code).substr(at + name.size())).starts_with('(');
}

}  // namespace

std::string number_or_mark(const std::string& text) {
  static const Regex arithmetic(R"([\d\s.+*/()<-]{1,80}|-?[\d.]{1,40}(e[-+]?\d{1,3})?[fu]?|true|false)");
  return std::regex_match(text, arithmetic) ? text : std::string(to_fill_in);
}

std::vector<Declared> macros_to_sweep(const Source& source, std::vector<std::string> undefined_names) {
  const std::string code = without_disabled_code(code_of(source));
  const std::string own_code = without_disabled_code(without_comments(source.files.front().text));
  std::map<std::string, MacroUses> uses = uses_of_names(code);
  std::map<std::string, std::set<std::string>> values;
  for (const Declared& macro : definitions_in(code)) values[macro.name].insert(macro.value);
  std::vector<Declared> macros;
  std::set<std::string> taken{"warp_size", "warpsize"};
  for (const Declared& macro : definitions_in(own_code)) {
    // A macro that has several values under #if follows other macros, and a sweep would cut that tie.
    const bool has_one_number = values[macro.name].size() == 1 && number_or_mark(macro.value) != to_fill_in;
    if (has_one_number && uses[macro.name].is_read && taken.insert(lower(macro.name)).second) macros.push_back(macro);
  }
  std::ranges::move(macros_tested_in(own_code), std::back_inserter(undefined_names));
  for (const std::string& name : undefined_names) {
    if (values.contains(name) || !taken.insert(lower(name)).second || is_called(code, name)) continue;
    macros.push_back({"", name, std::string(uses[name].is_read ? to_fill_in : "undefined, 1")});
  }
  return macros;
}

}  // namespace warpsweep
