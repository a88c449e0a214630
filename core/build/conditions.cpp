#include "build/conditions.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <deque>
#include <set>

#include "build/commands.hpp"
#include "build/flags.hpp"
#include "build/includes.hpp"
#include "build/python_source.hpp"
#include "build/scan.hpp"
#include "build/source.hpp"
#include "build/units.hpp"
#include "model/regex.hpp"
#include "model/text.hpp"
#include "python/fork_server.hpp"
#include "system/files.hpp"
#include "system/host.hpp"
#include "system/program.hpp"

namespace warpsweep {
namespace {

constexpr std::array flag_variables{"NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS", "NVCC_CCBIN"};
constexpr std::string_view header_prefix = "the header ";

std::string nvcc_version() {
  const std::string text = run_program({nvcc(), "--version"}).out;
  std::smatch match;
  return std::regex_search(text, match, Regex(R"(, V([\d.]+))")) ? match.str(1) : "";
}

// The user's folders in which the compiler looks for headers, and which the run does not copy.
std::vector<std::filesystem::path> uncopied_folders(const Source& source) {
  std::string flags = join(source.flags, " ");
  for (const char* variable : flag_variables) flags += " " + environment(variable);
  static const Regex option(R"((?:^| )(?:-I|-isystem|--include-path|--system-include)[= ]*(/\S+))");
  std::vector<std::filesystem::path> folders;
  for (std::sregex_iterator found(flags.begin(), flags.end(), option), end; found != end; ++found)
    folders.emplace_back(found->str(1));
  for (const std::string& folder : split(environment("CPATH") + ":" + environment("CPLUS_INCLUDE_PATH"), ":"))
    folders.emplace_back(folder);
  std::erase_if(folders, [](const std::filesystem::path& folder) {
    return access(folder.c_str(), X_OK) != 0 || holds_system_headers(folder);
  });
  return folders;
}

// A header goes by the name that the #include gives it, so moving a library's folder changes nothing.
void add_uncopied_headers(BuildConditions& conditions, const Source& source) {
  const std::vector<std::filesystem::path> folders = uncopied_folders(source);
  if (folders.empty()) return;
  std::set<std::filesystem::path> seen;
  // The kept files may be gone from the disk, so nothing is looked for beside them.
  std::deque<std::pair<std::filesystem::path, std::string>> unread{{folders.front() / "kept", code_of(source)}};
  for (; !unread.empty(); unread.pop_front()) {
    for (const Directive& directive : directives_in(unread.front().second)) {
      const std::filesystem::path header =
          find_header(directive.quoted_file(), unread.front().first, folders, files_on_disk());
      if (header.empty() || !seen.insert(header).second) continue;
      const std::string text = read_file(header);
      conditions[fmt::format("{}{}", header_prefix, directive.quoted_file())] += to_hex(hash_of(text));
      unread.emplace_back(header, without_comments(text));
    }
  }
}

void add_compiler(BuildConditions& conditions) {
  static const std::string version = nvcc_version();
  conditions["nvcc"] = version;
  for (const char* variable : flag_variables) {
    // A set-up script that is run twice repeats its flags, to no effect.
    std::vector<std::string> words = split(environment(variable), " \t\n");
    words.erase(std::unique(words.begin(), words.end()), words.end());
    if (!words.empty()) conditions[variable] = join(words, " ");
  }
}

}  // namespace

BuildConditions build_conditions(const std::vector<Source>& sources) {
  BuildConditions conditions;
  for (const Source& source : sources) {
    if (!source.python_libraries.empty()) conditions.merge(python_versions(source.python_libraries));
    if (!has_compiled_part(source)) continue;
    for (const Source& part : compiled_parts_of(source)) {
      if (language_of(part) == Language::cubin) continue;
      add_compiler(conditions);
      add_uncopied_headers(conditions, part);
    }
  }
  return conditions;
}

std::string to_lines(const BuildConditions& conditions) {
  std::string text;
  for (const auto& [name, value] : conditions) text += fmt::format("{}\t{}\n", name, value);
  return text;
}

BuildConditions conditions_from_lines(const std::string& text) {
  BuildConditions conditions;
  for (const std::string& line : split(text, "\n"))
    conditions[line.substr(0, line.rfind('\t'))] = line.substr(line.rfind('\t') + 1);
  return conditions;
}

std::vector<std::string> changes_between(BuildConditions earlier, BuildConditions now) {
  for (const auto& [name, value] : earlier) now.try_emplace(name);
  const auto shown = [](const std::string& value) { return value.empty() ? "unset" : "`" + value + "`"; };
  std::vector<std::string> changes;
  for (const auto& [name, value] : now) {
    if (earlier[name] == value) continue;
    changes.push_back(name.starts_with(header_prefix)
                          ? name + (value.empty() ? " is gone" : " has changed")
                          : fmt::format("{} was {}, and is now {}", name, shown(earlier[name]), shown(value)));
  }
  return changes;
}

}  // namespace warpsweep
