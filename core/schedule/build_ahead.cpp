#include "schedule/build_ahead.hpp"

#include "described/launch.hpp"
#include "model/text.hpp"

namespace warpsweep {
namespace {

// Limits one call of `look_ahead`, since a worker that has finished its case gets no other until the call returns.
constexpr double longest_look_seconds = 0.01;

Build without_code(const Build& build) { return {build.status, build.message, "", "", build.cause}; }

}  // namespace

BuildAhead::BuildAhead(const Run& run, const std::vector<DeviceInfo>& devices) : recipes_(Recipes::of(run)) {
  if (recipes_.has_sources()) pool_.emplace(BuildPool::Priority::lowest);  // So that no worker waits for a core.
  for (const DeviceInfo& device : devices) {
    if (!contains(architectures_, architecture_of(device))) architectures_.push_back(architecture_of(device));
  }
}

const std::optional<Build>* BuildAhead::state_of(BuildPool& pool, const Recipe& recipe) {
  const uint64_t key = pool.builder().key_of(recipe);
  if (const auto known = builds_.find(key); known != builds_.end()) return &known->second;
  if (const std::optional<Build> found = pool.builder().find(recipe))
    return &(builds_[key] = kept_.contains(key) ? *found : without_code(*found));
  if (!pool.has_room()) return nullptr;
  pool.start(recipe);
  return &builds_[key];
}

const Build* BuildAhead::build_of(const Recipe& recipe) {
  BuildPool& pool = pool_ ? *pool_ : pool_.emplace(BuildPool::Priority::lowest);
  kept_.insert(pool.builder().key_of(recipe));
  const std::optional<Build>* state = state_of(pool, recipe);
  return state != nullptr && *state ? &**state : nullptr;
}

std::optional<Outcome> BuildAhead::readiness(const Case& which, const DeviceInfo& device) {
  if (!pool_) return Outcome{};
  std::vector<NeededBuild> all;
  try {
    all = recipes_.needed_by(which, architecture_of(device));
    // A worker would also find a mistake in the grid, but each failed case there costs a new process.
    if (const Described* described = recipes_.described(*which.problem);
        described != nullptr && !all.empty() && which.launch)
      wanted_grid({*described, which, device.sms});
  } catch (const UserError& error) {
    return Outcome{.status = Status::failed, .message = error.what()};
  }
  bool is_ready = true;
  for (const NeededBuild& needed : all) {
    const std::optional<Build>* state = state_of(*pool_, needed.recipe);
    if (state == nullptr || !*state) {
      is_ready = false;
    } else if (const Build& build = **state; is_ready && build.status != Status::ok) {
      return recipes_.outcome_of(needed, build);
    }
  }
  return is_ready ? std::optional(Outcome{}) : std::nullopt;
}

void BuildAhead::collect() {
  if (!pool_) return;
  for (const auto& [key, build] : pool_->take_finished()) {
    builds_[key] = kept_.contains(key) ? build : without_code(build);
    ++compiled_;
  }
}

bool BuildAhead::start_builds_of(BuildPool& pool, const Case& which) {
  for (const std::string& architecture : architectures_) {
    std::vector<NeededBuild> all;
    try {
      all = recipes_.needed_by(which, architecture);
    } catch (const UserError&) {
      continue;  // `readiness` will give this error as the case's outcome.
    }
    if (!std::ranges::all_of(all, [&](const NeededBuild& one) { return state_of(pool, one.recipe) != nullptr; }))
      return false;
  }
  return true;
}

void BuildAhead::look_ahead(Scheduler& scheduler) {
  const Stopwatch looking;
  while (pool_ && pool_->has_room() && looking.seconds() < longest_look_seconds) {
    if (!unstarted_) unstarted_ = scheduler.upcoming();
    if (!unstarted_) return;
    if (start_builds_of(*pool_, *unstarted_)) unstarted_.reset();
  }
}

}  // namespace warpsweep
