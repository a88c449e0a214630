#include "draft/buildable.hpp"

#include <deque>

#include "build/compiler.hpp"
#include "build/diagnostics.hpp"
#include "build/source.hpp"
#include "model/text.hpp"
#include "system/host.hpp"

namespace warpsweep {
namespace {

namespace fs = std::filesystem;

// The least deep folder within `top` that holds the header. Empty if there is none.
fs::path holder_within(const fs::path& top, const std::string& header) {
  constexpr int deepest = 3;
  constexpr size_t most_folders = 5000;
  std::deque<std::pair<fs::path, int>> open{{top, 0}};
  std::error_code ignored;
  for (size_t i = 0; i < open.size() && i < most_folders; ++i) {
    const auto [folder, depth] = open[i];
    if (is_regular_file(folder / header, ignored)) return folder;
    if (depth == deepest) continue;
    const auto first = static_cast<std::ptrdiff_t>(open.size());
    for (const fs::directory_entry& entry : fs::directory_iterator(folder, ignored)) {
      // A run's `sources` has old copies of the headers.
      const bool is_passed_over =
          entry.path().filename().string().starts_with('.') || exists(entry.path() / "plan.json", ignored);
      if (entry.is_directory(ignored) && !is_passed_over) open.emplace_back(entry.path(), depth + 1);
    }
    std::sort(open.begin() + first, open.end());
  }
  return {};
}

// Looks from the file's folder outwards, up to its repository's top, and in no folder that holds other projects too.
fs::path holder_near(fs::path folder, const std::string& header) {
  constexpr int most_levels = 4;
  for (int level = 0; level < most_levels; ++level, folder = folder.parent_path()) {
    const bool is_shared = folder == environment("HOME") || folder.parent_path() == folder.root_path();
    if (is_shared && level > 0) break;
    if (fs::path holder = holder_within(folder, header); !holder.empty()) return holder;
    if (is_shared || exists(folder / ".git")) break;
  }
  return {};
}

}  // namespace

BuildableSource make_buildable(const fs::path& file) {
  BuildableSource found;
  for (std::vector<Text> flags;;) {
    found.source = gather_source("", {file, {"--from"}}, flags);
    if (language_of(found.source) != Language::cuda) return found;
    std::string output;
    try {
      output = Compiler::messages(cubin_recipe(std::make_shared<Source>(found.source), ""));
    } catch (const NoCompiler&) {
      notice("there is no nvcc here, so the draft lacks what only a compiler can tell: headers, macros and typedefs");
      found.has_compiler = false;
    }
    found.undefined_names = undefined_names(output);
    found.missing_header = missing_header(output);
    if (found.missing_header.empty()) return found;
    const fs::path holder = holder_near(canonical(absolute(file).parent_path()), found.missing_header);
    if (holder.empty() || contains(found.include_folders, holder)) return found;
    found.include_folders.push_back(holder);
    flags.push_back({"-I" + holder.string(), {"--from"}});
  }
}

}  // namespace warpsweep
