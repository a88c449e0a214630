#include "results/source_text.hpp"

#include <array>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "model/text.hpp"

namespace warpsweep {
namespace {

constexpr std::array source_extensions{".cu", ".cuh", ".c",   ".cc",  ".cpp", ".cxx", ".h",
                                       ".hh", ".hpp", ".hxx", ".inc", ".inl", ".ptx"};

std::vector<std::string> lines_in(std::istream&& text) {
  std::vector<std::string> lines;
  for (std::string line; std::getline(text, line);) lines.push_back(line.substr(0, line.find_last_not_of('\r') + 1));
  return lines;
}

}  // namespace

SourceText source_text(const KeptSources& kept_sources, const Record& record, const std::string& path) {
  namespace fs = std::filesystem;
  if (const std::optional<Source> kept = kept_sources ? kept_sources(record) : std::nullopt) {
    for (const SourceFile& file : kept->files) {
      if (fs::path(kept->root) / file.path == path) return {lines_in(std::istringstream(file.text)), true};
    }
  }
  std::error_code ignored;
  const fs::path file = fs::canonical(path, ignored);
  if (!contains(source_extensions, lower(file.extension().string())) || !fs::is_regular_file(file, ignored)) return {};
  return {lines_in(std::ifstream(file)), false};
}

}  // namespace warpsweep
