#include "ptx/declarations.hpp"

#include <algorithm>
#include <charconv>

#include "model/text.hpp"
#include "ptx/variables.hpp"

namespace warpsweep::ptx {

Declarations::Declarations(std::string_view text) {
  for (Tokens tokens(text); !tokens.peek().empty();) {
    const std::string_view word = tokens.peek();
    if (word == ".version" || word == ".target" || word == ".address_size") {
      read_preamble_line(tokens);
    } else if (tokens.take(".file")) {
      const auto number = static_cast<int>(tokens.count(INT32_MAX));
      files_[number] = tokens.quoted();
      while (tokens.take(",")) tokens.next();
    } else if (word == ".pragma" || word == ".alias") {
      tokens.skip_past(";");
    } else if (tokens.take(".section")) {
      tokens.next();
      tokens.skip_braces();
    } else {
      read_declaration(tokens);
    }
  }
}

void Declarations::read_preamble_line(Tokens& tokens) {
  constexpr std::string_view prefix = "sm_";
  const std::string_view directive = tokens.next();
  std::vector<std::string> values;
  do {
    const std::string_view value = tokens.next();
    if (directive == ".address_size") has_64_bit_addresses_ = value == "64";
    if (value.starts_with(prefix))
      std::from_chars(value.data() + prefix.size(), value.data() + value.size(), architecture_);
    if (value != "debug") values.emplace_back(value);
  } while (tokens.take(","));
  preamble_.append(directive).append(" ").append(join(values, ", ")).append("\n");
}

void Declarations::read_declaration(Tokens& tokens) {
  const std::string_view first = tokens.peek();
  bool is_extern = false;
  for (; tokens.peek() == ".extern" || tokens.peek() == ".visible" || tokens.peek() == ".weak" ||
         tokens.peek() == ".common";
       tokens.next())
    is_extern |= tokens.peek() == ".extern";
  if (!tokens.is_at_directive()) tokens.fail_expecting("a directive such as `.entry`");
  Declaration declaration;
  const int line = tokens.line();
  const std::string_view word = tokens.next();
  if (const std::optional<Space> space = find_space(word.substr(1))) {
    declaration.variables = read_variables(tokens, *space, is_extern);
    declaration.names = names_of(declaration.variables);
  } else if (word == ".entry" || word == ".func") {
    declaration.kind = word == ".entry" ? Declaration::Kind::kernel : Declaration::Kind::function;
    const Tokens after_keyword = tokens;
    if (tokens.take("(")) tokens.skip_past(")");
    declaration.names.emplace_back(tokens.name());
    while (tokens.peek() != "{" && tokens.peek() != ";") {
      if (tokens.next() == ".pragma") tokens.skip_past(";");
    }
    if (!tokens.take(";")) {
      tokens.skip_braces();
      declaration.definition = after_keyword;
    }
  } else {
    throw SyntaxError(line, "unknown directive `" + std::string(word) + "`");
  }
  declaration.text = text_since(first, tokens);
  for (const std::string& name : declaration.names) numbers_.emplace(name, declarations_.size());
  declarations_.push_back(std::move(declaration));
}

bool Declarations::has_kernel(const std::string& name) const {
  const auto found = numbers_.find(name);
  return found != numbers_.end() && declarations_[found->second].kind == Declaration::Kind::kernel;
}

std::set<size_t> Declarations::named_by(const Declaration& declaration) const {
  std::set<size_t> named;
  for (Tokens tokens(declaration.text); !tokens.peek().empty();) {
    const std::string_view token = tokens.next();
    if (token.starts_with('%') || std::ranges::count(declaration.names, token) > 0) continue;
    for (auto [found, end] = numbers_.equal_range(token); found != end; ++found) named.insert(found->second);
  }
  return named;
}

bool Declarations::names_another(const Declaration& declaration) const { return !named_by(declaration).empty(); }

std::vector<const Declarations::Declaration*> Declarations::needed_by(const std::vector<std::string>& roots) const {
  std::vector<size_t> unread;
  for (const std::string& root : roots) {
    for (auto [found, end] = numbers_.equal_range(root); found != end; ++found) unread.push_back(found->second);
  }
  std::set<size_t> numbers;
  while (!unread.empty()) {
    const size_t number = unread.back();
    unread.pop_back();
    if (numbers.insert(number).second) std::ranges::copy(named_by(declarations_[number]), std::back_inserter(unread));
  }
  std::vector<const Declaration*> needed;
  needed.reserve(numbers.size());
  for (const size_t number : numbers) needed.push_back(&declarations_[number]);
  return needed;
}

std::set<std::string> Declarations::names_needed_by(const std::string& kernel) const {
  std::set<std::string> names;
  for (const Declaration* needed : needed_by({kernel})) names.insert(needed->names.begin(), needed->names.end());
  return names;
}

}  // namespace warpsweep::ptx
