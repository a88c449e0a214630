#include "model/source.hpp"

#include <fmt/format.h>

#include "model/text.hpp"

namespace warpsweep {

std::vector<std::string> Source::listed() const {
  std::vector<std::string> paths = further_files;
  paths.insert(paths.begin(), files.front().path);
  return paths;
}

std::string macro_definitions(const std::vector<MacroValue>& macros, const Source* source) {
  std::string lines;
  for (const auto& [name, value] : macros) {
    lines += fmt::format("#undef {}\n", name);
    if (!value) continue;
    if (source != nullptr && contains(source->unroll_names, name))
      lines += fmt::format("constexpr auto {} = {};\n", name, *value);
    lines += fmt::format("#define {} {}\n", name, *value);
  }
  return lines;
}

}  // namespace warpsweep
