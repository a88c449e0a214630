#include "worker/code_loader.hpp"

#include "described/code/loaded_code.hpp"
#include "described/variant.hpp"
#include "measure/metrics.hpp"
#include "model/text.hpp"

namespace warpsweep {

BoundCase CodeLoader::bind(const Case& which, const Alteration& alteration) {
  const Described* described = recipes_.described(*which.problem);
  if (described == nullptr) return library_for(which).bind(which);
  return {load(*described, alteration).table, described->benchmark, which};
}

const CodeLoader::LoadedDescription& CodeLoader::load(const Described& described, const Alteration& alteration) {
  const std::string architecture =
      alteration.answers_for.empty() ? architecture_of(device_->info()) : alteration.answers_for;
  std::unique_ptr<LoadedDescription>& loaded =
      described_[{&described, alteration.contents, alteration.has_no_answers, architecture}];
  if (!loaded) {
    const ArrayReader read_array = [this](const std::string& name) { return run_->array_named(name); };
    const auto with_every_macro = std::bind_front(&Recipes::with_every_macro, &recipes_);
    loaded.reset(new LoadedDescription{{&described, device_, &builder(), returned_, read_array, with_every_macro,
                                        still_working_, alteration.contents, alteration.has_no_answers, architecture}});
  }
  return *loaded;
}

std::string CodeLoader::unfilled_constant_of(const Case& which) {
  const Described* described = recipes_.described(*which.problem);
  if (described == nullptr) return "";
  return kind_of(CaseValues(*described, which).variant()).unfilled_constant(load(*described, {}).provider, which);
}

std::string CodeLoader::likely_cause_of(const Case& which) {
  const Described* described = recipes_.described(*which.problem);
  if (described == nullptr) return "";
  return kind_of(CaseValues(*described, which).variant()).likely_cause(load(*described, {}).provider, which);
}

void CodeLoader::complete(const Case& which, bool is_stored, Outcome& outcome) {
  if (const Described* described = recipes_.described(*which.problem)) {
    kind_of(CaseValues(*described, which).variant()).complete(load(*described, {}).provider, which, is_stored, outcome);
  } else if (device_->info().kind == DeviceKind::cuda) {
    if (const auto warning = older_ptx_warning(built_for(which), device_->info().compute_capability))
      outcome.warnings.push_back(*warning);
  }
}

bool CodeLoader::holds_too_many() const {
  constexpr size_t most_built_plugins = 32;
  return libraries_.size() >= run_->manifest().plugins.size() + most_built_plugins || has_loaded_too_much_code();
}

const Library& CodeLoader::library_for(const Case& which) {
  const Plugin& plugin = *run_->benchmark_for(*which.problem).plugin;
  if (!plugin.source) {
    const bool is_audits_emulator = device_->info().kind != run_->manifest().device_kind;
    if (!libraries_.contains(plugin.file))
      libraries_.try_emplace(
          plugin.file, is_audits_emulator ? run_->unchanged_emulator_file_of(plugin) : run_->unchanged_file_of(plugin));
    return libraries_.at(plugin.file);
  }
  const NeededBuild needed = recipes_.needed_by(which, architecture_of(device_->info())).front();
  const std::string key = to_hex(builder().key_of(needed.recipe));
  if (!libraries_.contains(key)) {
    const Build build = builder().get(needed.recipe);
    if (build.status != Status::ok) throw CaseEnded(build.status, shown_message(build, needed.recipe), build.cause);
    libraries_.emplace(key, Library::from_bytes(build.binary, device_->info().kind));
  }
  return libraries_.at(key);
}

}  // namespace warpsweep
