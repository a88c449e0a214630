#include "build/unused_headers.hpp"

#include <array>
#include <filesystem>
#include <set>

#include "build/scan.hpp"
#include "build/source.hpp"
#include "model/text.hpp"
#include "system/files.hpp"

namespace warpsweep {
namespace {

bool is_kept(const Source& source, std::string_view quoted) {
  const std::filesystem::path name = std::filesystem::path(quoted.substr(1, quoted.size() - 2)).filename();
  return std::ranges::any_of(
      source.files, [&](const SourceFile& file) { return std::filesystem::path(file.path).filename() == name; });
}

bool includes_other_headers(const Source& source, const std::string& code) {
  return std::ranges::any_of(directives_in(code), [&](const Directive& directive) {
    const std::string_view quoted = directive.quoted_file();
    const bool is_read_anyway = contains(std::array{"<cuda_runtime.h>", "\"cuda_runtime.h\""}, quoted);
    return directive.name == "include" && (quoted.empty() || !(is_read_anyway || is_kept(source, quoted)));
  });
}

// A source's own `min` might lose to the toolkit's, so any mention counts, even where it would compile.
bool mentions_maths(const std::vector<std::string>& words, const std::filesystem::path& toolkit_headers) {
  std::error_code ignored;
  const auto header = toolkit_headers / "crt/math_functions.h";
  if (!exists(header, ignored)) return true;
  std::set<std::string> functions;
  for (const std::string& line : split(without_comments(read_file(header)), "\n")) {
    if (!has_any_of(line, {"__device__", "DECL__"})) continue;
    for (const std::string& before_bracket : split(line.substr(0, line.rfind('(')), "(")) {
      const std::vector<std::string> names = identifiers_in(before_bracket);
      if (contains(line, '(') && !names.empty() && !names.back().starts_with('_')) functions.insert(names.back());
    }
  }
  return functions.empty() || std::ranges::any_of(words, [&](const std::string& word) {
           return functions.contains(word) || word.starts_with("M_") || contains(std::array{"INFINITY", "NAN"}, word);
         });
}

}  // namespace

std::vector<std::string> flags_to_skip_headers(const Recipe& recipe, const std::filesystem::path& toolkit_headers) {
  if (recipe.target != Target::cubin || !recipe.source || language_of(*recipe.source) != Language::cuda) return {};
  std::string code = code_of(*recipe.source) + recipe.generated + "\n" + join(recipe.source->flags, "\n");
  for (const MacroValue& macro : recipe.macros) code += "\n" + macro.text.value_or("");
  const std::vector<std::string> words = identifiers_in(code);
  const auto includes_first = [](const std::string& flag) { return flag.starts_with("-include"); };
  if (includes_other_headers(*recipe.source, code) || contains(words, "std") ||
      std::ranges::any_of(recipe.source->flags, includes_first))
    return {};
  // <utility>, and C++17's special functions, which are for the host alone.
  std::vector<std::string> flags{"-D_GLIBCXX_UTILITY", "-D_GLIBCXX_BITS_SPECFUN_H"};
  if (!mentions_maths(words, toolkit_headers)) flags.emplace_back("-D__MATH_FUNCTIONS_H__");
  return flags;
}

}  // namespace warpsweep
