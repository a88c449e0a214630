#include "workflow/one_program.hpp"

#include <fmt/format.h>

#include "build/compiler.hpp"
#include "build/conditions.hpp"
#include "model/text.hpp"
#include "python/fork_server.hpp"
#include "system/files.hpp"

namespace warpsweep {
namespace {

// Empty if nothing will be built, because the run has no source or this machine has no compiler or no Python.
std::optional<BuildConditions> conditions_here(const Run& run) {
  std::vector<Source> sources;
  for (const Plugin& plugin : run.manifest().plugins) {
    if (plugin.source) sources.push_back(run.source_of(plugin));
  }
  try {
    BuildConditions conditions = build_conditions(sources);
    return conditions.empty() ? std::nullopt : std::optional(std::move(conditions));
  } catch (const NoCompiler&) {
    return {};
  } catch (const NoPython&) {
    return {};
  }
}

}  // namespace

std::string changed_build_conditions(const Run& run) {
  constexpr size_t most_shown = 5;
  const std::optional<BuildConditions> now = exists(run.build_conditions_file()) ? conditions_here(run) : std::nullopt;
  if (!now) return "";
  std::vector<std::string> changes =
      changes_between(conditions_from_lines(read_file(run.build_conditions_file())), *now);
  if (changes.empty()) return "";
  if (const size_t count = changes.size(); count > most_shown) {
    changes.resize(most_shown);
    changes.push_back("and " + counted(count - most_shown, "other change"));
  }
  return fmt::format("this would build another program than {} has measured: {}", run.folder().string(),
                     join(changes, "; "));
}

void require_same_program(const Run& run) {
  if (const std::string changes = changed_build_conditions(run); !changes.empty())
    throw UserError(changes + "\nPut that back as it was, or start a new run from the spec.");
}

void hold_to_one_program(const Run& run) {
  if (!exists(run.build_conditions_file())) {
    if (const auto conditions = conditions_here(run))
      publish_file(run.build_conditions_file(), to_lines(*conditions), IfPresent::keep);
  }
  require_same_program(run);
}

}  // namespace warpsweep
