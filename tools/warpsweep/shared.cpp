#include "shared.hpp"

#include <fmt/format.h>

#include <set>

#include "model/text.hpp"
#include "spec/search.hpp"
#include "store/batches.hpp"
#include "store/index.hpp"
#include "system/files.hpp"
#include "system/program.hpp"

namespace warpsweep::cli {
namespace {

bool was_edited(const std::filesystem::path& original, const SourceFile& kept) {
  try {
    return to_hex(hash_of(read_file(original))) != kept.hash;
  } catch (const FileError&) {
    return false;  // A run needs none of its originals.
  }
}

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

}  // namespace

Option plugins_option() { return {"plugins", "DIR", "look here first for plugins", true}; }
Option set_option() {
  return {"set", "AXIS=VALUES", "replace an axis: n=2^20, 'block=[64,128]'; or measure.cache=warm, search.cases=400",
          true};
}
Option retry_option() {
  return {"retry", "STATUS,...", "also run again the cases that ended so: timeout,failed", true};
}

std::vector<std::filesystem::path> plugin_paths(const Arguments& arguments) {
  const std::vector<std::string> given = arguments.all("plugins");
  return {given.begin(), given.end()};
}

std::vector<Status> statuses_to_retry(const Arguments& arguments) {
  const std::vector<std::string> names(status_names.begin(), status_names.end());
  std::vector<Status> statuses;
  for (const std::string& word : split(join(arguments.all("retry"), ","), ",")) {
    const auto found = std::ranges::find(names, lower(trimmed(word)));
    if (found == names.end())
      throw UserError(fmt::format("--retry does not take `{}`; {}", word, suggest(word, names)));
    statuses.push_back(static_cast<Status>(found - names.begin()));
  }
  return statuses;
}

std::optional<Run> existing_run(const Arguments& arguments) {
  if (!std::filesystem::is_directory(arguments.operands.front())) {
    for (const char* option : {"retry", "resume"}) {
      if (arguments.has(option))
        throw UserError(fmt::format("--{} goes with a run's folder, and a spec starts a new run", option));
    }
    return {};
  }
  Run run = Run::open(arguments.operands.front());
  for (const char* option : {"out", "set", "plugins"}) {
    if (arguments.has(option) && !(run.manifest().search && option == std::string_view("set")))
      throw UserError(fmt::format("a run's plan is frozen, so --{} goes only with a spec", option));
  }
  tell_of_edited_sources(run);
  return run;
}

std::optional<Search> search_asked_for(const Run& run, const Arguments& arguments) {
  std::optional<Search> search = run.manifest().search;
  if (!search || !std::filesystem::is_directory(arguments.operands.front())) return search;
  for (const std::string& assignment : arguments.all("set")) change_search_budget(*search, assignment);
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

Results read_results(const Run& run) {
  Results results{run.folder().string(), run.manifest(), read_index(run), {}, read_overview(run), kept_sources_of(run)};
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

}  // namespace warpsweep::cli
