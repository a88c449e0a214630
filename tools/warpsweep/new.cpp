#include <fmt/format.h>

#include <boost/algorithm/string/replace.hpp>
#include <cctype>
#include <iostream>

#include "command.hpp"
#include "draft/draft.hpp"
#include "model/error.hpp"
#include "model/text.hpp"
#include "spec/description.hpp"
#include "system/files.hpp"
#include "system/host.hpp"
#include "system/program.hpp"
#include "template_files.hpp"

namespace warpsweep::cli {
namespace {

// The name must be valid as a benchmark's name, a CMake target and a value in YAML.
void require_plugin_name(const std::string& name) {
  const auto is_plain = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c == '-'; };
  if (name.empty() || name.front() == '-' || !std::ranges::all_of(name, is_plain))
    throw UserError(fmt::format("`{}` cannot name a plugin: use letters, digits, `_` and `-`", name));
  constexpr std::array taken{"all", "clean", "depend", "help", "install", "preinstall", "null"};
  if (contains(taken, lower(name)))
    throw UserError(fmt::format("`{}` has a meaning of its own to CMake or YAML; choose another name", name));
}

std::string within_cmake_quotes(const std::string& text) {
  std::string escaped;
  for (const char c : text) escaped += (contains(std::string_view("\\\"$;"), c) ? "\\" : "") + std::string(1, c);
  return escaped;
}

int draft_from_source(const Arguments& arguments) {
  namespace fs = std::filesystem;
  const fs::path file = arguments.one("from");
  if (!is_regular_file(file)) throw UserError(fmt::format("--from {}: there is no such file", file.string()));
  fs::path spec =
      arguments.operands.empty() ? fs::path(file).replace_extension() : fs::path(arguments.operands.front());
  if (spec.extension() != ".yaml" && spec.extension() != ".yml") spec += ".yaml";
  if (exists(spec))
    throw UserError(
        fmt::format("{} is in the way; name another spec, as in `warpsweep new NAME --from ...`", spec.string()));
  write_new_file(spec, draft_spec(file, absolute(spec).parent_path()));
  notice(fmt::format("made {}; fill in each {}, then check it with this command", spec.string(), to_fill_in));
  std::cout << shell_line({"warpsweep", "check", spec}) << '\n';
  return exit_well;
}

int make_project(const Arguments& arguments) {
  if (arguments.has("from")) return draft_from_source(arguments);
  if (arguments.operands.empty()) throw UserError("`new` needs a NAME for a plugin, or --from FILE.cu");
  std::filesystem::path folder = arguments.operands.front();
  if (!folder.has_filename()) folder = folder.parent_path();
  const std::string name = folder.filename();
  require_plugin_name(name);
  if (!is_vacant(folder))
    throw UserError(fmt::format("{} is in the way; `new` takes a new or empty folder", folder.string()));

  const auto named = [&](const std::string& text) { return boost::replace_all_copy(text, "NAME", name); };
  create_directories(folder);
  write_new_file(folder / (name + ".cu"), named(NAME_cu));
  write_new_file(folder / (name + ".yaml"), named(NAME_yaml));
  write_new_file(folder / "CMakeLists.txt",
                 boost::replace_last_copy(named(CMakeLists_txt_in), "PREFIX_FOLDER",
                                          within_cmake_quotes(program_folder().parent_path())));
  write_new_file(folder / ".gitignore", "/build/\n/results/\n");

  notice(fmt::format("made {}; build and run it with these commands", folder.string()));
  std::cout << fmt::format("{}\ncmake -S . -B build\ncmake --build build\nwarpsweep run {}.yaml\n",
                           shell_line({"cd", folder}), name);
  return exit_well;
}

}  // namespace

Command new_command() {
  return {"new",
          "[NAME]",
          0,
          1,
          "Write a plugin that builds and runs into the folder NAME, or draft a spec for a .cu file.",
          {{"from", "FILE.cu", "draft FILE.yaml, or NAME.yaml, from the kernels' signatures"}},
          make_project};
}

}  // namespace warpsweep::cli
