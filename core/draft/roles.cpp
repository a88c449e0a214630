#include "draft/roles.hpp"

#include "build/users.hpp"
#include "model/regex.hpp"
#include "model/text.hpp"
#include "spec/spec.hpp"

namespace warpsweep {
namespace {

bool declares_dynamic_shared(const std::vector<std::string>& words) {
  return contains(words, "extern") && contains(words, "__shared__");
}

// The function or macro in whose brackets the text ends. Empty if it ends in none.
std::string enclosing_call(std::string_view text) {
  size_t at = text.size();
  for (int depth = 0; at > 0 && !contains(std::string_view(";{}["), text[at - 1]);) {
    --at;
    depth += static_cast<int>(text[at] == ')') - static_cast<int>(text[at] == '(');
    if (depth >= 0) continue;
    depth = 0;
    const std::string_view before = trimmed(text.substr(0, at));
    const std::string_view name = before.substr(before.find_last_of(" \t\n(),;{}=&*+-/:.") + 1);
    if (!name.empty()) return std::string(name.substr(0, name.find('<')));
  }
  return "";
}

}  // namespace

RoleFinder::RoleFinder(std::string_view code)
    : shared_users_(
          users_in(code, [](std::string_view text) { return declares_dynamic_shared(identifiers_in(text)); }).names) {
  static const Regex writes(R"([^=!<>]=[^=]|\+\+|--|asm|atomic|\w\s*\(\s*&)");
  for (const Directive& directive : directives_in(code)) {
    const std::vector<std::string> words = identifiers_in(directive.rest);
    if (directive.name == "define" && !words.empty() &&
        std::regex_search(directive.rest.begin(), directive.rest.end(), writes))
      writers_.insert(words.front());
  }
  const auto is_reference = [](const std::string& one) {
    return contains(one, '&') && !contains(identifiers_in(one), "const");
  };
  for (const FileScopePart& part : parts_at_file_scope(code)) {
    if (std::ranges::any_of(split(part.parameters, ","), is_reference))
      std::ranges::move(part.names(), std::inserter(writers_, writers_.end()));
  }
}

RoleFinder::Use RoleFinder::use_at(const std::string& body, size_t start, size_t end) const {
  std::string_view before = trimmed(std::string_view(body).substr(0, start));
  const std::string call = enclosing_call(before);
  while (before.ends_with('(')) before = trimmed(before.substr(0, before.size() - 1));
  const bool is_address = before.ends_with('&') && !before.ends_with("&&");
  static const Regex pointed_to(R"((^|[;{}=,)])\s*\*$)");
  const bool is_element =
      body[end] == '[' ||
      (before.ends_with('*') && std::regex_search(before.end() - std::min<std::ptrdiff_t>(std::ssize(before), 40),
                                                  before.end(), pointed_to, std::regex_constants::match_not_bol));
  if (call.starts_with("atomic") && (before.ends_with(call) || is_address)) return Use::updated;
  if (call == "__ldg" || call == "__ldcs") return Use::read;
  static const Regex bound_reference(R"(&\s*\w+\s*=$)");
  const bool is_bound =
      std::regex_search(before.end() - std::min<std::ptrdiff_t>(std::ssize(before), 80), before.end(), bound_reference);
  if (!is_element || is_address || is_bound || before.ends_with('"') || writers_.contains(call)) return Use::unknown;
  if (before.ends_with("++") || before.ends_with("--")) return Use::updated;
  for (int depth = 0; end < body.size() && (depth > 0 || body[end] == '['); ++end)
    depth += static_cast<int>(body[end] == '[') - static_cast<int>(body[end] == ']');
  // A macro's brackets may stand between the element and the assignment, as in `FLOAT4(c[i]) = v`.
  static const Regex assignment(R"((?:[\s)]|\.\w{1,40}){0,20}(?:(=)[^=]|[-+*/%&|^]=|<<=|>>=|(?:\+\+|--)(?!\s*\w)))");
  std::cmatch match;
  if (!std::regex_search(body.c_str() + end, match, assignment, std::regex_constants::match_continuous))
    return Use::read;
  return match[1].matched ? Use::assigned : Use::updated;
}

std::string RoleFinder::role_of(const Declared& pointer, const DeclaredFunction& kernel) const {
  if (contains(identifiers_in(pointer.type.substr(0, pointer.type.find('*'))), "const")) return "input";
  const std::string& body = kernel.body;
  std::set<Use> uses;
  for (size_t at = find_word(body, pointer.name); at != std::string::npos; at = find_word(body, pointer.name, at + 1)) {
    if (body[at - 1] != '.') uses.insert(use_at(body, at, at + pointer.name.size()));
  }
  if (uses == std::set{Use::read}) return "input";
  if (uses == std::set{Use::assigned}) return "output";
  const bool is_inout = uses == std::set{Use::updated} || uses == std::set{Use::read, Use::updated};
  return is_inout ? "inout" : std::string(to_fill_in);
}

bool RoleFinder::has_dynamic_shared(const DeclaredFunction& kernel) const {
  const std::vector<std::string> words = identifiers_in(kernel.body);
  return declares_dynamic_shared(words) ||
         std::ranges::any_of(words, [&](const std::string& word) { return shared_users_.contains(word); });
}

}  // namespace warpsweep
