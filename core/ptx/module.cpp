#include "ptx/module.hpp"

#include <algorithm>
#include <charconv>

#include "model/regex.hpp"
#include "ptx/declarations.hpp"
#include "ptx/function_reader.hpp"

namespace warpsweep::ptx {

bool is_library_path(const std::string& path) {
  static const Regex library(
      R"(^/usr/include/|/targets/[^/]+/include/|/bin/\.\./+include/|/include/(c\+\+|cccl|cub|thrust|cuda)/|/warpsweep/sdk/)");
  constexpr size_t longest_path = 4096;
  return path.size() < longest_path && std::regex_search(path, library);
}

Module::Module(std::string_view text) {
  Tokens tokens(text);
  if (!tokens.take(".version")) tokens.fail_expecting("`.version`, with which PTX starts");
  tokens.next();
  while (!tokens.peek().empty()) read_directive(tokens);
}

void Module::read_directive(Tokens& tokens) {
  const bool is_extern = tokens.take(".extern");
  if (!tokens.is_at_directive()) tokens.fail_expecting("a directive such as `.entry`");
  const int line = tokens.line();
  const std::string_view word = tokens.next().substr(1);
  if (const std::optional<Space> space = find_space(word)) {
    std::ranges::move(read_variables(tokens, *space, is_extern), std::back_inserter(variables_));
  } else if (word == "entry" || word == "func") {
    note_function(tokens, word == "entry");
  } else if (word == "target") {
    do {
      const std::string_view name = tokens.name();
      if (name.starts_with("sm_")) std::from_chars(name.data() + 3, name.data() + name.size(), compute_capability_);
    } while (tokens.take(","));
  } else if (word == "address_size") {
    if (tokens.next() != "64") throw Unsupported("addresses of 32 bits");
  } else if (word == "file") {
    File& file = files_[static_cast<int>(tokens.count(INT32_MAX))];
    file.name = tokens.quoted();
    file.is_library = is_library_path(file.name);
    while (tokens.take(",")) tokens.next();
  } else if (word == "section") {
    tokens.next();
    tokens.skip_braces();
  } else if (word == "pragma" || word == "alias") {
    tokens.skip_past(";");
  } else if (word != "visible" && word != "weak" && word != "common") {
    throw SyntaxError(line, "unknown directive `." + std::string(word) + "`");
  }
}

void Module::note_function(Tokens& tokens, bool is_kernel) {
  const Tokens start = tokens;
  if (tokens.take("(")) tokens.skip_past(")");
  const std::string name(tokens.name());
  while (tokens.peek() != "{") {
    if (tokens.take(".pragma")) {
      tokens.skip_past(";");
    } else if (tokens.next() == ";") {
      return;
    }
  }
  tokens.skip_braces();
  functions_.insert_or_assign(name, Definition{start, is_kernel});
}

std::vector<std::string> Module::names_of_functions(bool are_kernels) const {
  std::vector<std::string> names;
  for (const auto& [name, definition] : functions_) {
    if (definition.is_kernel == are_kernels) names.push_back(name);
  }
  return names;
}

Function Module::read_function(const std::string& name) const {
  return ptx::read_function(functions_.at(name).after_keyword, [this](int file) { return is_library_file(file); });
}

std::string Module::file_name(int number) const { return files_.contains(number) ? files_.at(number).name : ""; }

bool Module::is_library_file(int number) const { return files_.contains(number) && files_.at(number).is_library; }

}  // namespace warpsweep::ptx
