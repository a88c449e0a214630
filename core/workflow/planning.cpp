#include "workflow/planning.hpp"

#include <fmt/format.h>

#include "cluster/options.hpp"
#include "described/declare.hpp"
#include "model/text.hpp"
#include "registry/search.hpp"
#include "search/search_plan.hpp"
#include "system/files.hpp"
#include "system/host.hpp"
#include "system/program.hpp"
#include "workflow/gathering.hpp"
#include "workflow/winners_of.hpp"

namespace warpsweep {
namespace {

// Cases are ranked together only if their parameters are the same.
void warn_of_unlike_rivals(const Plan& plan) {
  std::map<std::string, const Benchmark*> first_of_task;
  const auto parameters = [](const Benchmark& benchmark) {
    std::vector<std::string> names = names_of(benchmark.params);
    std::sort(names.begin(), names.end());
    return lower(join(names, ", "));
  };
  for (const Plugin& plugin : plan.plugins) {
    for (const Benchmark& benchmark : plugin.benchmarks) {
      const Benchmark& first = *first_of_task.try_emplace(lower(benchmark.task), &benchmark).first->second;
      if (parameters(first) == parameters(benchmark)) continue;
      notice(fmt::format("`{}` ({}) and `{}` ({}) differ in their parameters, so they will not be ranked together",
                         first.name, parameters(first), benchmark.name, parameters(benchmark)));
    }
  }
}

// A search's objective may be a metric that is taken only on request.
Measure measure_for(const Spec& spec, const Plan& plan, DeviceKind kind) {
  Measure measure = spec.measure;
  if (!plan.search || kind != DeviceKind::cuda) return measure;
  const std::string& metric = plan.search->objective.metric;
  measure.energy |= metric == joules_metric || metric == watts_metric;
  measure.counters |= is_hardware_counter(metric) ||
                      (find_runner_metric(metric) != nullptr && has_any_of(metric, {"load_", "store_", "conflicts"}));
  if (is_hardware_counter(metric) && !contains(measure.further_counters, metric))
    measure.further_counters.push_back(metric);
  return measure;
}

// The commit of the repository that holds the first source, or with no source, the spec.
Commit commit_of(const Spec& spec, const Plan& plan) {
  const auto own = std::ranges::find_if(plan.plugins, [](const Plugin& plugin) { return plugin.source.has_value(); });
  const std::filesystem::path file = own != plan.plugins.end()
                                         ? std::filesystem::path(own->source->root) / own->source->files.front().path
                                         : std::filesystem::path(spec.file);
  const ProgramResult status = run_program({"git", "--no-optional-locks", "-C", absolute(file).parent_path(), "status",
                                            "--porcelain=v2", "--branch", "--no-ahead-behind", "--untracked-files=no"},
                                           {"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"});
  constexpr std::string_view heading = "# branch.oid ";
  const std::vector<std::string> lines = split(status.out, "\n");
  if (lines.empty() || !lines.front().starts_with(heading) || lines.front().ends_with("(initial)")) return {};
  return {lines.front().substr(heading.size()), !lines.back().starts_with('#')};
}

Manifest manifest_for(const Spec& spec, const Plan& plan, const PlanRequest& request, DeviceKind kind, bool fell_back) {
  return {.name = spec.name,
          .description = spec.description,
          .created = utc_now(),
          .version = WARPSWEEP_VERSION,
          .spec_file = spec.file,
          .spec_text = spec.text,
          .overrides = request.overrides,
          .device_kind = kind,
          .fell_back = fell_back,
          .measure = measure_for(spec, plan, kind),
          .baselines = transformed(spec.baselines, &Text::text),
          .claims = transformed(spec.claims, &Text::text),
          .sbatch_options = transformed(spec.sbatch_options, &Text::text),
          .plugins = plan.plugins,
          .data = plan.data,
          .search = plan.search,
          .commit = commit_of(spec, plan)};
}

// A job that was given no working GPU should fail, not fill a run with emulated cases.
void fall_back_to_emulator(const NoDevice& error, Workers& workers) {
  if (!slurm_job().empty())
    throw NoDevice(std::string(error.what()) + "; ask Slurm for a GPU, or pass --device emulator");
  notice(std::string(error.what()) + "; using the emulator, which verifies and counts but gives no times");
  workers.clear();
  start_workers({DeviceKind::emulator}, workers);
}

}  // namespace

bool has_cases(const Plan& plan) {
  if (plan.cases.empty()) notice("no case passes the spec's `where`: " + plan.why_empty);
  return !plan.cases.empty();
}

Plan plan_for(Spec spec, const PlanRequest& request, DeviceKind kind, Unbuildable unbuildable,
              const std::function<const DeviceInfo*()>& gpu) {
  for (const Text& option : spec.sbatch_options) require_open_option(option.text, option.where);
  const AvailableBenchmarks available =
      gather_benchmarks(spec, request.plugin_paths, kind, spec.plugin_sources.empty() ? nullptr : gpu());
  Plan plan = !request.winners_of.empty()
                  ? plan_winners_of(request.winners_of, request.winning_variant, spec, available.plugins, kind)
              : spec.search ? plan_search(spec, *spec.search, available.plugins, kind)
                            : make_plan(spec, available.plugins, kind);
  if (plan.search && kind == DeviceKind::emulator && plan.search->objective.favours_speed()) {
    notice(
        "the emulator gives no times, so this search will only verify cases drawn at random; to steer it by a count, "
        "add one such as `minimize: bank_conflicts`");
  }
  plan.data = available.data;
  warn_of_unlike_rivals(plan);
  for (const Plugin& plugin : plan.plugins) {
    if (const std::optional<std::filesystem::path> newer = plugin.source ? std::nullopt : newer_source_of(plugin.file))
      notice(
          fmt::format("{} is older than {}; build it again, or name the .cu file in `plugins` and it is built for you",
                      short_path(plugin.file), short_path(*newer)));
  }
  try_building(spec, plan, kind, gpu(), unbuildable);
  return plan;
}

Run create_run(const Spec& spec, const Plan& plan, const PlanRequest& request, DeviceKind kind, bool fell_back) {
  for (const Plugin& plugin : plan.plugins) {
    if (plugin.source || kind_of_plugin(plugin.file) == kind) continue;
    throw UserError(fmt::format("there is no {}{} beside {}; {}", plugin.name, plugin_suffix(kind), plugin.file,
                                kind == DeviceKind::cuda ? "build it with nvcc, or use --device emulator"
                                                         : "warpsweep_add_plugin builds one for the emulator"));
  }
  const std::deque<Case> none;
  Manifest manifest = manifest_for(spec, plan, request, kind, fell_back);
  for (DataFile& file : manifest.data) file.is_linked = request.links_data;
  return Run::create(request.out.empty() ? Run::claim_default_folder(spec.name) : request.out, std::move(manifest),
                     plan.search ? none : plan.cases);
}

std::optional<Run> start_run(const PlanRequest& request, Devices devices, bool reads_counters, Workers& workers) {
  Spec spec = request.load_spec();
  spec.measure.counters |= reads_counters;
  devices.timer = spec.measure.timer;
  if (!request.out.empty()) Run::require_vacant(request.out);
  // Importing PyTorch takes seconds, in which the device starts and nvcc builds.
  const PythonLibraries libraries = python_libraries_of(spec);
  if (!libraries.empty()) start_importing(libraries);
  start_workers(devices, workers);
  try {
    if (!devices.kind) workers.front().device();
  } catch (const NoDevice& error) {
    fall_back_to_emulator(error, workers);
  }
  const DeviceKind kind = devices.kind ? *devices.kind : workers.front().device().kind;
  const bool builds_for_gpu = kind == DeviceKind::cuda && !(spec.descriptions.empty() && spec.plugin_sources.empty());
  const auto gpu = [&] { return builds_for_gpu ? &workers.front().device() : nullptr; };
  if (!libraries.empty()) gpu();  // The worker that Python hosts would answer only after its imports.
  for (Worker& worker : workers) worker.host_in_python(libraries);
  const Plan plan = plan_for(spec, request, kind, Unbuildable::is_left_to_the_run, gpu);
  if (!has_cases(plan)) return {};
  for (Worker& worker : workers) worker.device();
  return create_run(spec, plan, request, kind, !devices.kind && kind == DeviceKind::emulator);
}

}  // namespace warpsweep
