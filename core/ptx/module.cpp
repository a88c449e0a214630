#include "ptx/module.hpp"

#include <algorithm>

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
  if (const Tokens tokens(text); tokens.peek() != ".version")
    tokens.fail_expecting("`.version`, with which PTX starts");
  const Declarations declarations(text);
  if (!declarations.has_64_bit_addresses()) throw Unsupported("addresses of 32 bits");
  compute_capability_ = declarations.architecture();
  for (const auto& [number, name] : declarations.files()) files_[number] = {name, is_library_path(name)};
  for (const Declarations::Declaration& one : declarations.all()) {
    std::ranges::copy(one.variables, std::back_inserter(variables_));
    const bool is_kernel = one.kind == Declarations::Declaration::Kind::kernel;
    if (one.definition) functions_.insert_or_assign(one.names.front(), Definition{*one.definition, is_kernel});
  }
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
