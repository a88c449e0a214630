#include "ptx/excerpt.hpp"

#include <algorithm>
#include <charconv>

#include "ptx/declarations.hpp"

namespace warpsweep::ptx {

Declarations::Declarations(std::string_view text) {
  for (Tokens tokens(text); !tokens.peek().empty();) {
    const std::string_view word = tokens.peek();
    if (word == ".version" || word == ".target" || word == ".address_size") {
      read_preamble_line(tokens);
    } else if (word == ".file") {
      tokens.skip_line();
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
  preamble_.append(tokens.next()).append(" ");
  const std::string_view value = tokens.next();
  preamble_.append(value);
  constexpr std::string_view prefix = "sm_";
  if (value.starts_with(prefix))
    std::from_chars(value.data() + prefix.size(), value.data() + value.size(), architecture_);
  while (tokens.take(",")) {
    if (const std::string_view option = tokens.next(); option != "debug") preamble_.append(", ").append(option);
  }
  preamble_ += '\n';
}

void Declarations::read_declaration(Tokens& tokens) {
  const std::string_view first = tokens.peek();
  bool is_extern = false;
  for (; tokens.peek() == ".extern" || tokens.peek() == ".visible" || tokens.peek() == ".weak" ||
         tokens.peek() == ".common";
       tokens.next())
    is_extern |= tokens.peek() == ".extern";
  Declaration declaration;
  const std::string_view word = tokens.next();
  if (const std::optional<Space> space = find_space(word.substr(1))) {
    for (Variable& variable : read_variables(tokens, *space, is_extern)) {
      declaration.names.push_back(variable.name);
      if (*space == Space::shared) declaration.shared.push_back(std::move(variable));
    }
  } else if (word == ".entry" || word == ".func") {
    declaration.kind = word == ".entry" ? Declaration::Kind::kernel : Declaration::Kind::function;
    if (tokens.take("(")) tokens.skip_past(")");
    declaration.names.emplace_back(tokens.name());
    while (tokens.peek() != "{" && tokens.peek() != ";") {
      if (tokens.next() == ".pragma") tokens.skip_past(";");
    }
    if (!tokens.take(";")) tokens.skip_braces();
  } else {
    tokens.fail("unknown directive `" + std::string(word) + "`");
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
