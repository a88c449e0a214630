#include "build/scan.hpp"

#include <cctype>

#include "model/regex.hpp"
#include "model/text.hpp"

namespace warpsweep {
namespace {

constexpr size_t npos = std::string_view::npos;

bool is_in_word(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; }

std::string_view leading_word(std::string_view text) {
  return text.substr(0, static_cast<size_t>(std::ranges::find_if_not(text, is_in_word) - text.begin()));
}

// Of a line, with those that a backslash joins to it.
size_t end_of_line(std::string_view text, size_t at) {
  size_t end = text.find('\n', at);
  while (end != npos && (text.substr(0, end).ends_with('\\') || text.substr(0, end).ends_with("\\\r")))
    end = text.find('\n', end + 1);
  return std::min(end, text.size());
}

// The closing quote's place. One that is never closed ends with its line.
size_t end_of_literal(std::string_view text, size_t opening) {
  size_t at = opening + 1;
  while (at < text.size() && text[at] != text[opening] && text[at] != '\n') at += text[at] == '\\' ? 2U : 1U;
  return at;
}

}  // namespace

std::string without_comments(std::string text) {
  const auto blank = [&](size_t from, size_t to) {
    std::replace_if(
        &text[from], text.data() + to, [](char c) { return c != '\n'; }, ' ');
    return to - 1;
  };
  constexpr std::string_view byte_order_mark = "\ufeff";
  if (text.starts_with(byte_order_mark)) blank(0, byte_order_mark.size());
  for (size_t at = 0; at < text.size(); ++at) {
    const bool separates_digits = text[at] == '\'' && at > 0 && is_in_word(text[at - 1]);
    if (text.compare(at, 2, "//") == 0) {
      at = blank(at, end_of_line(text, at));
    } else if (text.compare(at, 2, "/*") == 0) {
      at = blank(at, std::min(text.find("*/", at + 2), text.size() - 2) + 2);
    } else if (text[at] == '"' || (text[at] == '\'' && !separates_digits)) {
      at = end_of_literal(text, at);
    }
  }
  return text;
}

size_t find_word(std::string_view code, std::string_view name, size_t from) {
  for (size_t at = code.find(name, from); at != npos; at = code.find(name, at + 1)) {
    if ((at == 0 || !is_in_word(code[at - 1])) && leading_word(code.substr(at)) == name) return at;
  }
  return npos;
}

std::vector<std::string> identifiers_in(std::string_view code) {
  std::vector<std::string> names;
  for (size_t at = 0; at < code.size();) {
    if (code[at] == '"') at = std::min(end_of_literal(code, at), code.size() - 1);
    const std::string_view word = leading_word(code.substr(at));
    if (is_identifier(word)) names.emplace_back(word);
    at += std::max<size_t>(word.size(), 1);
  }
  return names;
}

std::string_view Directive::quoted_file() const {
  const size_t opening = rest.find_first_of("\"<");
  const size_t closing = opening == npos ? npos : rest.find(rest[opening] == '<' ? '>' : '"', opening + 1);
  return closing == npos ? "" : rest.substr(opening, closing - opening + 1);
}

std::string_view Directive::macro() const {
  const std::string_view word = leading_word(rest);
  return rest.substr(word.size()).starts_with('(') ? "" : word;
}

std::vector<Directive> directives_in(std::string_view code) {
  std::vector<Directive> directives;
  int line = 1;
  for (size_t at = 0; at < code.size();) {
    const std::string_view whole = code.substr(at, end_of_line(code, at) - at);
    if (trimmed(whole).starts_with('#')) {
      const std::string_view text = trimmed(trimmed(whole).substr(1));
      const std::string_view name = leading_word(text);
      directives.push_back({whole, name, trimmed(text.substr(name.size())), line});
    }
    line += 1 + static_cast<int>(std::ranges::count(whole, '\n'));
    at += whole.size() + 1;
  }
  return directives;
}

std::string without_disabled_code(std::string code) {
  const std::string whole = code;
  size_t start = 0;
  int depth = 0;
  for (const Directive& directive : directives_in(whole)) {
    const auto at = static_cast<size_t>(directive.whole.data() - whole.data());
    if (depth == 0) start = at;
    if (directive.name.starts_with("if") && (depth > 0 || directive.rest == "0")) {
      ++depth;
    } else if (depth > 0 && (directive.name == "endif" || (depth == 1 && directive.name.starts_with("el")))) {
      if (--depth == 0) code.replace(start, at - start, at - start, ' ');
    }
  }
  return code;
}

std::vector<std::string> macros_tested_in(std::string_view code) {
  static const Regex known(
      R"((_|CU|NV|THRUST_|U?INT\d*_|SIZE_|M_|WIN\d)\w*|NULL|NDEBUG|defined|true|false|and|or|not)");
  std::vector<std::string> names;
  for (const Directive& directive : directives_in(code)) {
    if ((!directive.name.starts_with("if") && directive.name != "elif") || directive.rest.find("__has_") != npos)
      continue;
    for (const std::string& name : identifiers_in(directive.rest)) {
      if (!contains(names, name) && !std::regex_match(name, known)) names.push_back(name);
    }
  }
  return names;
}

std::map<std::string, MacroUses> uses_of_names(std::string_view code) {
  std::map<std::string, MacroUses> uses;
  std::string last;
  for (const std::string& name : identifiers_in(code)) {
    if (last == "ifdef" || last == "ifndef" || last == "defined") {
      uses[name].is_tested = true;
    } else if (last != "define" && last != "undef") {
      uses[name].is_read = true;
    }
    last = name;
  }
  return uses;
}

}  // namespace warpsweep
