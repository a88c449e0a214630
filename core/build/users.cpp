#include "build/users.hpp"

#include <map>

#include "build/scan.hpp"
#include "model/text.hpp"

namespace warpsweep {
namespace {

struct Definition {
  std::vector<std::string> names;
  std::string text;
};

std::vector<Definition> all_definitions_in(std::string_view code) {
  std::vector<Definition> definitions;
  std::set<std::string> macros;
  std::vector<std::string> open;
  std::map<size_t, std::string> conditions{{0, ""}};  // Those that hold from a place onwards.
  for (const Directive& directive : directives_in(code)) {
    if (directive.name.starts_with("if")) open.emplace_back(directive.rest);
    if (directive.name == "elif" && !open.empty()) open.back().append(" ").append(directive.rest);
    if (directive.name == "endif" && !open.empty()) open.pop_back();
    const std::string& around = conditions[static_cast<size_t>(directive.whole.data() - code.data())] = join(open, " ");
    if (directive.name == "include") definitions.push_back({{}, around});
    if (const std::vector<std::string> words = identifiers_in(directive.rest);
        directive.name == "define" && !words.empty()) {
      definitions.push_back({{words.front()}, around + " " + std::string(directive.rest)});
      macros.insert(words.front());
    }
  }
  for (const FileScopePart& part : parts_at_file_scope(code)) {
    std::vector<std::string> names = part.names();
    if (names.empty() && part.head.starts_with("static_assert")) continue;
    // What a macro declares cannot be told.
    if (!names.empty() && macros.contains(names.front())) names.clear();
    definitions.push_back({names, std::prev(conditions.upper_bound(part.begin))->second + " " +
                                      std::string(code.substr(part.begin, part.end - part.begin))});
  }
  return definitions;
}

}  // namespace

Users users_in(std::string_view code, const std::function<bool(std::string_view)>& uses_it) {
  const std::vector<Definition> definitions = all_definitions_in(code);
  std::map<std::string, std::vector<const Definition*>> by_word;
  std::vector<const Definition*> reached;
  for (const Definition& definition : definitions) {
    if (uses_it(definition.text)) reached.push_back(&definition);
    for (const std::string& word : identifiers_in(definition.text)) by_word[word].push_back(&definition);
  }
  Users users;
  for (size_t i = 0; i < reached.size(); ++i) {
    users.may_be_any |= reached[i]->names.empty();
    for (const std::string& name : reached[i]->names) {
      if (users.names.insert(name).second) std::ranges::copy(by_word[name], std::back_inserter(reached));
    }
  }
  return users;
}

}  // namespace warpsweep
