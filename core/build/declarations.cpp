// Kernels, constants and macros, from their declarations' text.
#include <array>
#include <utility>

#include "build/scan.hpp"
#include "model/regex.hpp"
#include "model/text.hpp"
#include "spec/call.hpp"

namespace warpsweep {
namespace {

std::string without_directives(std::string_view code) {
  std::string plain(code);
  for (const Directive& directive : directives_in(code))
    std::fill_n(plain.begin() + (directive.whole.data() - code.data()), directive.whole.size(), ' ');
  return plain;
}

// The place of the bracket that closes the one at `opening`, or the text's end.
size_t closing_of(std::string_view text, size_t opening, char closing) {
  size_t at = opening;
  for (int depth = 0; at < text.size(); ++at) {
    depth += static_cast<int>(text[at] == text[opening]) - static_cast<int>(text[at] == closing);
    if (depth == 0) break;
  }
  return at;
}

// "const float* __restrict__ x", "int Tile = 32", "float weights[81]".
Declared read_declared(std::string_view text) {
  const size_t end = std::min(text.find_first_of("=["), text.size());
  const std::vector<std::string> words = identifiers_in(text.substr(0, end));
  if (words.size() < 2) return {std::string(trimmed(text.substr(0, end))), ""};
  Declared declared{"", words.back()};
  std::string type;
  for (const char c : text.substr(0, text.rfind(declared.name, end))) type += c == '*' ? " * " : std::string(1, c);
  std::vector<std::string> parts = split(type, " \t\r\n");
  std::erase_if(parts, [](const std::string& part) {
    return contains(std::array{"__restrict__", "__restrict", "volatile", "static", "__device__", "__grid_constant__"},
                    part);
  });
  declared.type = join(parts, " ");
  if (end == text.size()) return declared;
  if (text[end] == '=') declared.value = trimmed(text.substr(end + 1));
  if (text[end] == '[') {
    declared.type += " *";
    declared.extent = join(split(trimmed(text.substr(end + 1)), "[]"), " * ");
  }
  return declared;
}

std::vector<Declared> read_list(std::string_view text) {
  std::vector<Declared> list;
  for (const Text& item : split_at_commas({std::string(text), {}}, true)) {
    if (item.text != "void") list.push_back(read_declared(item.text));
  }
  return list;
}

// Follows the namespaces that open and close in a text, from its start onwards.
class OpenNamespaces {
 public:
  explicit OpenNamespaces(std::string_view text) : text_(text) {}

  // "outer::inner::". Places must rise from call to call.
  std::string at(size_t place) {
    for (size_t end = 0; (end = text_.find_first_of("{};", start_)) < place; start_ = end + 1) {
      if (text_[end] == '}' && !open_.empty()) open_.pop_back();
      if (text_[end] != '{') continue;
      const std::vector<std::string> words = identifiers_in(text_.substr(start_, end - start_));
      const bool has_name = words.size() > 1 && words.front() == "namespace";
      open_.push_back(has_name ? join({words.begin() + 1, words.end()}, "::") + "::" : "");
    }
    return join(open_, "");
  }

 private:
  std::string_view text_;
  size_t start_ = 0;
  std::vector<std::string> open_;
};

// `at` lies before the function's name, and after any `template <...>`. The name is empty if there is no function.
DeclaredFunction read_function(std::string_view text, size_t at, OpenNamespaces& namespaces) {
  // The parameters are in the last brackets before the body, after any such as __launch_bounds__'.
  DeclaredFunction function;
  size_t opening = 0;
  for (size_t from = at; (opening = text.find_first_of("({;", from)) != text.npos && text[opening] == '(';) {
    const std::vector<std::string> words = identifiers_in(text.substr(from, opening - from));
    from = closing_of(text, opening, ')');
    if (words.empty() || (words.back().starts_with("__") && words.back().ends_with("__"))) continue;
    function.name = words.back();
    function.parameters = read_list(text.substr(opening + 1, from - opening - 1));
  }
  if (function.name.empty()) return function;
  if (opening != text.npos && text[opening] == '{')
    function.body = text.substr(opening, closing_of(text, opening, '}') - opening);
  function.name.insert(0, namespaces.at(at));
  const size_t start = text.find_last_of("{};", at) + 1;
  opening = text.find('<', find_word(text.substr(0, at), "template", start));
  if (opening < at)
    function.template_parameters = read_list(text.substr(opening + 1, closing_of(text, opening, '>') - opening - 1));
  function.returns_value = find_word(text.substr(0, text.find('(', at)), "void", start) == text.npos;
  return function;
}

}  // namespace

bool is_named(const std::string& whole, const std::string& name) {
  return ("::" + whole).ends_with(name.starts_with("::") ? name : "::" + name);
}

std::string in_namespaces_of(const DeclaredFunction& kernel, const std::string& code) {
  const std::vector<std::string> names = split(scope_of(kernel.name), ":");
  std::string openings;
  for (const std::string& name : names) openings.append("namespace ").append(name).append(" { ");
  return openings + code + std::string(names.size(), '}');
}

std::vector<DeclaredFunction> kernels_in(std::string_view code) {
  const std::string plain = without_directives(code);
  const std::string_view text = plain;
  std::vector<DeclaredFunction> kernels;
  std::map<std::string, size_t> numbers;
  OpenNamespaces namespaces(text);
  for (size_t at = find_word(text, "__global__"); at != text.npos; at = find_word(text, "__global__", at + 1)) {
    DeclaredFunction kernel = read_function(text, at, namespaces);
    if (kernel.name.empty()) continue;
    const auto [number, is_new] = numbers.try_emplace(kernel.name, kernels.size());
    if (is_new) {
      kernels.push_back(std::move(kernel));
    } else if (DeclaredFunction& first = kernels[number->second];
               first.body.empty() && names_of(first.parameters) == names_of(kernel.parameters)) {
      first.body = std::move(kernel.body);
    }
  }
  return kernels;
}

std::vector<DeclaredFunction> host_functions_in(std::string_view code) {
  const std::string text = without_directives(code);
  std::vector<DeclaredFunction> functions;
  OpenNamespaces namespaces(text);
  for (const FileScopePart& part : parts_at_file_scope(code)) {
    const std::vector<std::string> names = part.names(), words = identifiers_in(part.head);
    const bool is_for_device =
        contains(words, "__global__") || (contains(words, "__device__") && !contains(words, "__host__"));
    if (names.empty() || part.body.empty() || part.parameters.empty() || is_for_device || contains(part.head, '=') ||
        part.head.find("::" + names.front()) != std::string::npos)
      continue;
    DeclaredFunction function = read_function(text, find_word(text, names.front(), part.begin), namespaces);
    if (!function.name.empty() && function.name != "main") functions.push_back(std::move(function));
  }
  return functions;
}

std::vector<Declared> members_of(std::string_view code, const std::string& type) {
  std::vector<Declared> members;
  const std::vector<FileScopePart> parts = parts_at_file_scope(code);
  for (size_t i = 0; i < parts.size() && members.empty(); ++i) {
    const bool is_typedef =
        parts[i].head.starts_with("typedef") && i + 1 < parts.size() && trimmed(parts[i + 1].head) == type;
    if (parts[i].body.empty() || !contains(identifiers_in(parts[i].head), "struct") ||
        (!contains(parts[i].names(), type) && !is_typedef))
      continue;
    if (parts[i].body.find_first_of("({[", 1) != std::string::npos || contains(parts[i].head, ':')) return {};
    for (const std::string& statement : split(parts[i].body.substr(1), ";")) {
      std::string shared_type;
      for (const Text& declarator : split_at_commas({statement, {}}, true)) {
        members.push_back(read_declared(shared_type + " " + declarator.text));
        shared_type = members.back().type.substr(0, members.back().type.find('*'));
      }
    }
  }
  return members;
}

std::vector<Declared> constants_in(std::string_view code) {
  const std::string text = without_directives(code);
  constexpr std::string_view keyword = "__constant__";
  std::vector<Declared> constants;
  for (size_t at = find_word(text, keyword); at != text.npos; at = find_word(text, keyword, at + 1)) {
    const std::string declaration = text.substr(at + keyword.size(), text.find(';', at) - at - keyword.size());
    if (declaration.find_first_of("=,") == text.npos) constants.push_back(read_declared(declaration));
  }
  return constants;
}

std::vector<Declared> definitions_in(std::string_view code) {
  std::vector<Declared> macros;
  for (const Directive& directive : directives_in(code)) {
    const std::string name(directive.macro());
    if (directive.name == "define" && !name.empty())
      macros.push_back({"", name, join(split(directive.rest.substr(name.size()), " \t\r\n\\"), " ")});
  }
  return macros;
}

std::vector<std::string> FileScopePart::names() const {
  static const Regex noise(R"(<[^<>]*>|\[[^\]]*\]|\b(?:__\w+__|alignas|decltype|static_assert)\s*\(\))");
  static const Regex assigned(R"((\w+)\s*=)"), function(R"((\w+)\s*\()");
  static const Regex type(R"(\b(?:struct|class|union)\b\s*(\w*))");
  constexpr size_t longest_head = 4000;
  std::string text = head.substr(0, longest_head);
  for (std::string last; text != last;) text = std::regex_replace(last = text, noise, " ");
  std::vector<std::string> found;
  if (find_word(text, "operator") != std::string::npos) return found;
  for (const Regex* form : {&assigned, &function, &type}) {
    for (std::sregex_iterator one(text.begin(), text.end(), *form); one != std::sregex_iterator(); ++one) {
      if (one->length(1) > 0) found.push_back(one->str(1));
      if (form != &assigned) return found;
    }
    if (!found.empty()) return found;
  }
  // Variables with no value, a typedef, or enumerators.
  for (const std::string& declarator : split(text, ",")) {
    if (const std::vector<std::string> words = identifiers_in(declarator); !words.empty())
      found.push_back(words.back());
  }
  return found;
}

std::vector<FileScopePart> parts_at_file_scope(std::string_view code) {
  const std::string text = without_directives(code);
  std::vector<FileScopePart> parts(1);
  for (size_t start = 0, end = 0; start < text.size(); start = end + 1) {
    end = std::min(text.find_first_of("({<;}", start), text.size() - 1);
    FileScopePart& part = parts.back();
    if (part.head.empty()) part.begin = std::min(text.find_first_not_of(" \t\r\n", start), end);
    const std::string_view piece = trimmed(std::string_view(text).substr(start, end - start));
    const std::vector<std::string> words = identifiers_in(piece);
    part.head.append(piece).append(" ");
    const auto take_bracket = [&](char closing) {
      const size_t opening = std::exchange(end, closing_of(text, end, closing));
      return text.substr(opening, end - opening);
    };
    if (text[end] == '(') {
      part.parameters += take_bracket(')');
      part.head += "()";
    } else if (text[end] == '<') {
      contains(words, "template") ? static_cast<void>(take_bracket('>')) : part.head.push_back('<');
    } else {
      const bool is_transparent =
          contains(words, "namespace") || contains(words, "enum") || words == std::vector<std::string>{"extern"};
      if (text[end] == '{' && !is_transparent) part.body = take_bracket('}');
      part.end = end;
      parts.emplace_back();
    }
  }
  std::erase_if(parts, [](const FileScopePart& part) { return part.end <= part.begin; });
  return parts;
}

std::set<std::string> names_at_file_scope(std::string_view code) {
  std::set<std::string> names;
  for (const Directive& directive : directives_in(code)) {
    if (const auto words = identifiers_in(directive.rest); directive.name == "define" && !words.empty())
      names.insert(words.front());
  }
  for (const FileScopePart& part : parts_at_file_scope(code)) {
    for (const std::string& word : identifiers_in(part.head)) names.insert(word);
  }
  return names;
}

std::vector<Declared> named_numbers_in(std::string_view code) {
  std::vector<Declared> numbers;
  for (const std::string& statement : split(without_directives(code), ";{}")) {
    const size_t end = statement.find_first_of("=(<[");
    const std::vector<std::string> words = identifiers_in(statement.substr(0, end));
    if (end != statement.npos && statement[end] == '=' && (contains(words, "const") || contains(words, "constexpr")))
      numbers.push_back(read_declared(statement));
  }
  return numbers;
}

}  // namespace warpsweep
