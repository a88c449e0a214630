#include "workflow/stored_runs.hpp"

#include <fmt/format.h>

#include <set>

#include "model/text.hpp"
#include "spec/search.hpp"
#include "store/batches.hpp"
#include "store/index.hpp"
#include "system/files.hpp"
#include "system/program.hpp"

namespace warpsweep {
namespace {

bool was_edited(const std::filesystem::path& original, const SourceFile& kept) {
  try {
    return to_hex(hash_of(read_file(original))) != kept.hash;
  } catch (const FileError&) {
    return false;  // The run has its own copy, so a missing original is no fault.
  }
}

}  // namespace

// Whoever mends a kernel and then retries its run would otherwise think that the mend had failed.
void tell_of_edited_sources(const Run& run) {
  std::set<std::string> edited;
  for (const Plugin& plugin : run.manifest().plugins) {
    if (!plugin.source) continue;
    for (const SourceFile& file : plugin.source->files) {
      const std::filesystem::path original = std::filesystem::path(plugin.source->root) / file.path;
      if (was_edited(original, file)) edited.insert(short_path(original));
    }
  }
  for (const std::string& path : edited)
    notice(path + " has changed, but this run uses its own earlier copy; run the spec again to try the change");
}

std::optional<Search> search_with_budget(const Run& run, const std::vector<std::string>& assignments) {
  std::optional<Search> search = run.manifest().search;
  if (!search) return {};
  for (const std::string& assignment : assignments) change_search_budget(*search, assignment);
  return search;
}

Case find_case(const Run& run, const std::string& prefix) {
  std::optional<Case> found;
  run.for_each_case([&](const Case& which, uint64_t /*position*/) {
    if (!to_hex(which.id).starts_with(lower(prefix))) return;
    if (found)
      throw UserError(
          fmt::format("`{}` starts both {} and {}; give more of the id", prefix, to_hex(found->id), to_hex(which.id)));
    found = which;
  });
  if (!found)
    throw UserError(fmt::format("the run has no case `{}`; `{}` shows the ids", prefix,
                                command_text("report", run.folder(), {"--all"})));
  return *found;
}

KeptSources kept_sources_of(const Run& run) {
  return [run](const Record& record) -> std::optional<Source> {
    const std::vector<Plugin>& plugins = run.manifest().plugins;
    const auto plugin = std::ranges::find(plugins, record.plugin_hash, &Plugin::hash);
    if (plugin == plugins.end() || !plugin->source) return {};
    try {
      return run.source_of(*plugin);
    } catch (const UserError&) {
      return {};  // A run may be shared without its sources, and its results still stand.
    }
  };
}

Results read_results(const Run& run) { return results_of(run, read_index(run)); }

Results results_of(const Run& run, std::shared_ptr<const RecordIndex> records) {
  Results results{run.folder().string(), run.manifest(),      std::move(records), {},
                  read_overview(run),    kept_sources_of(run)};
  const bool is_search_open = results.search && results.search->open_problems > 0;
  results.claims = judge_claims(run.manifest(), *results.records, is_search_open);
  return results;
}

std::string command_text(const std::string& command, const std::filesystem::path& folder,
                         const std::vector<std::string>& rest) {
  std::vector<std::string> words{"warpsweep", command, folder.string()};
  words.insert(words.end(), rest.begin(), rest.end());
  return shell_line(words);
}

}  // namespace warpsweep
