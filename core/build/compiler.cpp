#include "build/compiler.hpp"

#include <fmt/format.h>

#include <boost/algorithm/string/replace.hpp>

#include "build/commands.hpp"
#include "build/diagnostics.hpp"
#include "build/includes.hpp"
#include "build/source.hpp"
#include "build/unused_headers.hpp"
#include "model/regex.hpp"
#include "model/text.hpp"
#include "system/files.hpp"
#include "system/host.hpp"
#include "system/program.hpp"

namespace warpsweep {
namespace {

namespace fs = std::filesystem;

// The current folder, for as long as it lives. The compiler's own temporary files go there too.
class BuildFolder {
 public:
  BuildFolder() {
    current_path(folder_.path());
    create_directory_symlink(program_folder().parent_path(), "prefix");
  }

  // A library that the command links will look for its own libraries in `run_path`.
  static ProgramResult run(const std::vector<std::string>& command, const std::string& run_path = "") {
    std::vector<std::string> variables{"TMPDIR=.", "LC_ALL=C"};
    if (!run_path.empty()) variables.push_back("LD_RUN_PATH=" + run_path);
    return run_program(command, {"TMPDIR=", "LC_ALL=", "LD_RUN_PATH="}, variables);
  }

 private:
  TemporaryFolder folder_;
  Undo earlier_folder_ = keep_current_folder();
};

// nvcc's dry run names each tool, with its version and the flags that the environment adds.
std::string tools_behind(std::vector<std::string> command, const Recipe& recipe) {
  const BuildFolder folder;
  write_file(main_file(recipe), "");
  command.emplace_back("--dryrun");
  const ProgramResult result = BuildFolder::run(command);
  if (!result.succeeded) {
    throw UserError(fmt::format("{} cannot build for {} with these flags: {}", command.front(),
                                recipe.architecture.empty() ? "the emulator" : recipe.architecture,
                                trimmed(result.err + result.out)));
  }
  std::string text = BuildFolder::run({command.front(), "--version"}).out;
  static const Regex temporary_name("tmpxft_[0-9a-f_]+");
  for (const std::string& line : split(result.err + result.out, "\n")) {
    if (!line.starts_with("#$ PATH=") && !line.starts_with("#$ LD_LIBRARY_PATH="))
      text +=
          std::regex_replace(boost::replace_all_copy(line, fs::current_path().string(), ""), temporary_name, "") + "\n";
  }
  for (const char* variable : {"CPATH", "CPLUS_INCLUDE_PATH", "LIBRARY_PATH"}) text += environment(variable) + "\n";
  return text + (recipe.target == Target::cubin ? "" : program_folder().string());
}

// Those of the make rule that lie outside this folder.
std::vector<std::string> headers_read(const Recipe& recipe) {
  std::vector<std::string> names = unlisted_files(recipe);
  if (fs::exists(dependency_file))
    std::ranges::move(files_in_rule(read_file(dependency_file)), std::back_inserter(names));
  std::vector<std::string> headers;
  for (const std::string& name : names) {
    const std::string plain = fs::path(name).lexically_normal();
    if (name.starts_with('/')) headers.push_back(name);
    if (plain.starts_with("prefix/"))
      headers.push_back(program_folder().parent_path() / plain.substr(plain.find('/') + 1));
  }
  return headers;
}

void write_inputs(const Recipe& recipe) {
  write_file(main_file(recipe), main_text(recipe));
  if (!recipe.source) return;
  write_tree(*recipe.source, names_of(recipe.macros), ".");
  for (size_t i = 0; i < recipe.source->include_folders.size(); ++i)
    fs::create_directory_symlink(tree_folder + recipe.source->include_folders[i], include_link(i));
}

}  // namespace

const Compiler::Tools& Compiler::tools_for(const Recipe& recipe) {
  const std::vector<std::string> command = compile_command(recipe);
  if (const auto known = tools_.find(command); known != tools_.end()) return known->second;
  const std::string text = tools_behind(command, recipe);
  std::smatch includes;
  std::regex_search(text, includes, Regex(R"(#\$ INCLUDES="-I([^"]*))"));
  return tools_[command] = {to_hex(hash_of(text)), includes.str(1)};
}

fs::path Compiler::toolkit_headers(const Recipe& recipe) { return tools_for(recipe).toolkit_headers; }

std::string Compiler::run_path(const Recipe& recipe) {
  std::vector<std::string> folders = recipe.source ? library_folders(*recipe.source) : std::vector<std::string>{};
  folders.push_back(toolkit_headers(recipe.objects.empty() ? recipe : recipe.objects.front()) / "../lib");
  return join(folders, ":");
}

std::string Compiler::fingerprint(const Recipe& recipe) {
  if (!recipe.objects.empty()) {
    std::string all = join(link_command(recipe), "\n");
    for (const Recipe& object : recipe.objects) all += "\n\n" + fingerprint(object);
    return all;
  }
  return join({tools_for(recipe).hash, join(compile_command(recipe), "\n"),
               recipe.source ? hash_of_source(*recipe.source) : "", main_text(recipe)},
              "\n\n");
}

std::string Compiler::messages(const Recipe& recipe) {
  const std::vector<std::string> command = compile_command(recipe);
  const BuildFolder folder;
  write_inputs(recipe);
  return BuildFolder::run(command).err;
}

Compiled Compiler::compile(const Recipe& recipe) {
  const std::vector<std::string> command = compile_command(recipe);
  const std::vector<std::string> link = link_command(recipe);
  std::vector<std::string> quicker = flags_to_skip_headers(recipe, toolkit_headers(recipe));
  const std::string libraries = run_path(recipe);
  const BuildFolder folder;
  write_inputs(recipe);
  quicker.insert(quicker.begin(), command.begin(), command.end());
  ProgramResult result = BuildFolder::run(quicker, libraries);
  if (!result.succeeded && quicker != command) result = BuildFolder::run(command);
  const bool is_linking = result.succeeded && !link.empty();
  if (is_linking) result = BuildFolder::run(link, libraries);
  if (result.succeeded)
    return {{Status::ok, "", read_file(binary_file), recipe.target == Target::cubin ? read_file(kept_ptx_file) : ""},
            headers_read(recipe)};

  auto [build, is_lasting] =
      first_error(result.err + result.out, recipe.macros, shell_line(is_linking ? link : command));
  if (main_file(recipe).ends_with(".ptx"))
    boost::replace_first(build.message, "ptxas " + main_file(recipe), tree_folder + recipe.source->files.front().path);
  if (!is_lasting || !fs::exists(dependency_file)) return {build, {}};
  return {build, headers_read(recipe)};
}

Compiled Compiler::link(const Recipe& recipe, const std::vector<Build>& objects) {
  const std::vector<std::string> command = link_command(recipe);
  const std::string libraries = run_path(recipe);
  const BuildFolder folder;
  for (size_t i = 0; i < objects.size(); ++i) write_file(object_name(i), objects[i].binary);
  const ProgramResult result = BuildFolder::run(command, libraries);
  if (!result.succeeded) return {first_error(result.err + result.out, {}, shell_line(command)).build, {}};
  return {{Status::ok, "", read_file(binary_file)}, headers_read(recipe)};
}

}  // namespace warpsweep
