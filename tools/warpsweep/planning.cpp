#include "planning.hpp"

#include <fmt/format.h>

#include "cluster/options.hpp"
#include "model/text.hpp"
#include "offers.hpp"
#include "registry/search.hpp"
#include "shared.hpp"
#include "system/files.hpp"
#include "system/host.hpp"

namespace warpsweep::cli {
namespace {

std::vector<std::string> texts_of(const std::vector<Text>& pieces) {
  std::vector<std::string> texts(pieces.size());
  std::ranges::transform(pieces, texts.begin(), &Text::text);
  return texts;
}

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

}  // namespace

bool has_cases(const Plan& plan) {
  if (plan.cases.empty()) notice("no case passes the spec's `where`: " + plan.why_empty);
  return !plan.cases.empty();
}

Plan plan_for(Spec spec, const Arguments& arguments, DeviceKind kind, Unbuildable unbuildable, const DeviceInfo* gpu) {
  for (const Text& option : spec.sbatch_options) require_open_option(option.text, option.where);
  const Offers offers = gather_offers(spec, arguments, kind, gpu);
  Plan plan = make_plan(spec, offers.plugins, kind);
  plan.data = offers.data;
  warn_of_unlike_rivals(plan);
  for (const Plugin& plugin : plan.plugins) {
    if (const std::optional<std::filesystem::path> newer = plugin.source ? std::nullopt : newer_source_of(plugin.file))
      notice(
          fmt::format("{} is older than {}; build it again, or name the .cu file in `plugins` and it is built for you",
                      short_path(plugin.file), short_path(*newer)));
    if (plugin.is_described && kind == DeviceKind::emulator)
      notice(fmt::format("`{}` is compiled and checked here, but runs only on a GPU", plugin.name));
  }
  try_building(spec, plan, kind, gpu, unbuildable);
  return plan;
}

Run create_run(const std::filesystem::path& folder, const Spec& spec, const Plan& plan, const Arguments& arguments,
               DeviceKind kind, bool fell_back) {
  for (const Plugin& plugin : plan.plugins) {
    if (plugin.source || kind_of_plugin(plugin.file) == kind) continue;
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
                          .fell_back = fell_back,
                          .measure = spec.measure,
                          .baselines = texts_of(spec.baselines),
                          .claims = texts_of(spec.claims),
                          .sbatch_options = texts_of(spec.sbatch_options),
                          .plugins = plan.plugins,
                          .data = plan.data};
  return Run::create(folder.empty() ? Run::claim_default_folder(spec.name) : folder, manifest, plan.cases);
}

}  // namespace warpsweep::cli
