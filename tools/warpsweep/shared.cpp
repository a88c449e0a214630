#include "shared.hpp"

#include <fmt/format.h>

#include <sstream>

#include "cluster/options.hpp"
#include "model/text.hpp"
#include "registry/search.hpp"
#include "store/submission.hpp"
#include "system/host.hpp"
#include "system/program.hpp"

namespace warpsweep::cli {
namespace {

std::vector<std::string> texts_of(const std::vector<Text>& pieces) {
  std::vector<std::string> texts(pieces.size());
  std::ranges::transform(pieces, texts.begin(), &Text::text);
  return texts;
}

}  // namespace

Option plugins_option() { return {"plugins", "DIR", "look here first for plugins", true}; }
Option set_option() {
  return {"set", "AXIS=VALUES", "replace an axis: n=2^20, 'block=[64,128]'; or measure.cache=warm", true};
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
  std::istringstream list(join(arguments.all("retry"), ","));
  for (std::string word; std::getline(list, word, ',');) {
    const auto found = std::ranges::find(names, lower(trimmed(word)));
    if (found == names.end())
      throw UserError(fmt::format("--retry does not take `{}`; {}", word, suggest(word, names)));
    statuses.push_back(static_cast<Status>(found - names.begin()));
  }
  return statuses;
}

std::optional<Run> existing_run(const Arguments& arguments) {
  if (!std::filesystem::is_directory(arguments.operands.front())) {
    if (arguments.has("retry")) throw UserError("--retry goes with a run's folder, and a spec starts a new run");
    return {};
  }
  Run run = Run::open(arguments.operands.front());
  for (const char* option : {"out", "set", "plugins"}) {
    if (arguments.has(option))
      throw UserError(fmt::format("a run's plan is frozen, so --{} goes only with a spec", option));
  }
  return run;
}

bool has_cases(const Plan& plan) {
  if (plan.cases.empty()) notice("no case passes the spec's `where`");
  return !plan.cases.empty();
}

Plan plan_for(const Spec& spec, const Arguments& arguments, DeviceKind kind) {
  for (const Text& option : spec.sbatch_options) require_open_option(option.text, option.where);
  return make_plan(spec, find_plugins(plugin_places(plugin_paths(arguments), spec.plugins), kind), kind);
}

Run create_run(const std::filesystem::path& folder, const Spec& spec, const Plan& plan, const Arguments& arguments,
               DeviceKind kind) {
  for (const Plugin& plugin : plan.plugins) {
    if (kind_of_plugin(plugin.file) == kind) continue;
    throw UserError(fmt::format("there is no {}{} beside {}; {}", plugin.name, plugin_suffix(kind), plugin.file,
                                kind == DeviceKind::cuda ? "build it with nvcc, or use --device emulator"
                                                         : "warpsweep_add_plugin builds one for the emulator"));
  }
  const Manifest manifest{.name = spec.name,
                          .description = spec.description,
                          .created = utc_now(),
                          .version = WARPSWEEP_VERSION,
                          .spec_file = spec.file,
                          .spec_text = spec.text,
                          .overrides = arguments.all("set"),
                          .device_kind = kind,
                          .measure = spec.measure,
                          .baselines = texts_of(spec.baselines),
                          .claims = texts_of(spec.claims),
                          .sbatch_options = texts_of(spec.sbatch_options),
                          .plugins = plan.plugins};
  return Run::create(folder.empty() ? Run::claim_default_folder(spec.name) : folder, manifest, plan.cases);
}

Results read_results(const Run& run) {
  Results results{run.folder().string(), run.manifest(), merged_records(run), {}};
  if (!run.manifest().claims.empty())
    results.claims = judge_claims(run.manifest(), results.records, missing_cases(run, results.records));
  return results;
}

std::vector<slurm::LiveTask> live_tasks(const Run& run) {
  const std::optional<Submission> last = Submission::latest(run.folder());
  const std::optional<Job> job = last ? last->job() : std::nullopt;
  return job ? slurm::live_tasks(*job) : std::vector<slurm::LiveTask>{};
}

void refuse_live_run(const Run& run) {
  constexpr double longest_submit = 120;
  const std::optional<Submission> last = Submission::latest(run.folder());
  if (last && !last->job() && last->age_in_seconds() < longest_submit)
    throw UserError("another `submit` of this run began less than two minutes ago, and has not finished");
  const std::vector<slurm::LiveTask> tasks = live_tasks(run);
  if (tasks.empty()) return;
  throw UserError(fmt::format("the run's job still has {}; wait for it, or stop it with `scancel {}`",
                              counted(tasks.size(), "live task"), last->job()->id));
}

std::string command_text(const std::string& command, const std::filesystem::path& folder,
                         const std::vector<std::string>& rest) {
  std::vector<std::string> words{"warpsweep", command, folder.string()};
  words.insert(words.end(), rest.begin(), rest.end());
  return shell_line(words);
}

}  // namespace warpsweep::cli
