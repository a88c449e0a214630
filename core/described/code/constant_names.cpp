#include "described/code/constant_names.hpp"

#include "build/scan.hpp"
#include "build/source.hpp"
#include "model/regex.hpp"
#include "model/text.hpp"

namespace warpsweep {
namespace {

// The place of the `>` that closes a template's `<`, or npos if that `<` is a comparison.
size_t closing_angle(std::string_view code, size_t opening) {
  int angles = 0, brackets = 0;
  for (size_t at = opening; at < code.size() && brackets >= 0 && code[at] != ';'; ++at) {
    brackets += int{contains(std::string_view("([{"), code[at])} - int{contains(std::string_view(")]}"), code[at])};
    if (brackets == 0) angles += int{code[at] == '<'} - int{code[at] == '>'};
    if (angles == 0) return at;
  }
  return std::string_view::npos;
}

// The parts of the code that are worked out by the compiler: templates' arguments, and statements that have any of
// `keywords`.
std::string constant_parts_of(const std::string& text, const std::set<std::string>& keywords) {
  static const Regex launch("<<<([^;]*?)>>>"), other_operator("<<|<=|->| >=");
  const std::string code = std::regex_replace(std::regex_replace(text, launch, "($1)"), other_operator, " ");
  std::string parts;
  for (size_t at = code.find('<'); at != code.npos; at = code.find('<', at + 1)) {
    if (const size_t end = closing_angle(code, at); end != code.npos) parts += code.substr(at, end - at) + " ";
  }
  for (const std::string& statement : split(code, ";")) {
    if (std::ranges::any_of(identifiers_in(statement),
                            [&](const std::string& word) { return keywords.contains(word); }))
      parts += statement + " ";
  }
  return parts;
}

// The language's own, and the macros that hand their arguments to a template or the like.
std::set<std::string> keywords_for(const Source& unit) {
  std::set<std::string> keywords{"constexpr", "static_assert", "using", "typedef", "case", "enum", "alignas"};
  const std::string code = code_of(unit);
  for (const Directive& directive : directives_in(code)) {
    const std::string text(directive.rest.substr(0, 2000));
    if (directive.name == "define" && directive.macro().empty() && !constant_parts_of(text, keywords).empty())
      keywords.insert(text.substr(0, text.find('(')));
  }
  return keywords;
}

}  // namespace

std::set<std::string> constant_names_in(const std::string& code, const Source& unit) {
  const std::string plain = without_comments(code);
  std::vector<std::string> names = identifiers_in(constant_parts_of(plain, keywords_for(unit)));
  std::set<std::string> found;
  // After `const int half = tile / 2`, a constant `half` needs a constant `tile`.
  for (size_t i = 0; i < names.size(); ++i) {
    if (!found.insert(names[i]).second) continue;
    const Regex definition(R"(\bconst\b.*\b)" + names[i] + R"(\s*[=({])");
    for (const std::string& statement : split(plain, ";")) {
      if (std::regex_search(statement, definition))
        std::ranges::move(identifiers_in(statement), std::back_inserter(names));
    }
  }
  return found;
}

}  // namespace warpsweep
