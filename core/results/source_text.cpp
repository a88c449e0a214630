#include "results/source_text.hpp"

#include <array>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "model/text.hpp"
#include "system/host.hpp"

namespace warpsweep {
namespace {

constexpr std::array source_extensions{".cu", ".cuh", ".c",   ".cc",  ".cpp", ".cxx", ".h",
                                       ".hh", ".hpp", ".hxx", ".inc", ".inl", ".ptx", ".py"};

std::vector<std::string> lines_in(std::istream&& text) {
  std::vector<std::string> lines;
  for (std::string line; std::getline(text, line);) lines.push_back(line.substr(0, line.find_last_not_of('\r') + 1));
  return lines;
}

std::vector<std::string> lines_of_source_file(const std::filesystem::path& path) {
  std::error_code ignored;
  const std::filesystem::path file = canonical(path, ignored);
  if (!contains(source_extensions, lower(file.extension().string())) || !is_regular_file(file, ignored)) return {};
  return lines_in(std::ifstream(file));
}

// A plugin names its sources by their paths on the machine that built it. Returns where this installation has the same
// file, if `path` is a header of the sdk or a source of a shipped plugin. Otherwise empty.
std::filesystem::path installed_copy_of(const std::string& path, const std::string& plugin_name) {
  const std::filesystem::path prefix = program_folder().parent_path();
  const std::string normal = std::filesystem::path(path).lexically_normal();
  if (const size_t start = normal.rfind("/include/warpsweep/"); start != std::string::npos)
    return prefix / normal.substr(start + 1);
  // A user's project may have a folder named `plugins` too, so the plugin must bear a shipped plugin's name.
  const std::filesystem::path shared = prefix / "share/warpsweep";
  std::error_code ignored;
  const bool is_shipped = is_identifier(plugin_name) && is_directory(shared / "plugins" / plugin_name, ignored);
  const size_t start = normal.rfind("/plugins/");
  return is_shipped && start != std::string::npos ? shared / normal.substr(start + 1) : std::filesystem::path();
}

}  // namespace

SourceText source_text(const KeptSources& kept_sources, const Record& record, const std::string& path) {
  namespace fs = std::filesystem;
  if (const std::optional<Source> kept = kept_sources ? kept_sources(record) : std::nullopt) {
    for (const SourceFile& file : kept->files) {
      if (fs::path(kept->root) / file.path == path) return {lines_in(std::istringstream(file.text)), true};
    }
  }
  std::vector<std::string> lines = lines_of_source_file(path);
  if (lines.empty()) lines = lines_of_source_file(installed_copy_of(path, record.plugin_name));
  return {std::move(lines), false};
}

}  // namespace warpsweep
