// Keeps the compilers busy on the cases that are to come, so that a worker finds each build in the cache.
#pragma once

#include <unordered_map>

#include "build/builder.hpp"
#include "schedule/scheduler.hpp"
#include "worker/recipes.hpp"

namespace warpsweep {

// Its functions never wait. They throw a UserError if nothing can be built here, as when there is no compiler.
class BuildAhead {
 public:
  // `devices` has each worker's.
  BuildAhead(const Run& run, const std::vector<DeviceInfo>& devices);

  // Empty until the case's builds have ended, and it starts those first. Then ok, or else the case's outcome.
  std::optional<Outcome> readiness(const Case& which, const DeviceInfo& device);
  // Notes the builds that have ended.
  void collect();
  // Starts those of the upcoming cases, where there are cores for them.
  void look_ahead(Scheduler& scheduler);

  [[nodiscard]] size_t running() const { return pool_ ? pool_->running() : 0; }
  [[nodiscard]] uint64_t compiled() const { return compiled_; }
  std::vector<Channel*> channels() { return pool_ ? pool_->channels() : std::vector<Channel*>{}; }

 private:
  // Empty while it runs. Null if it must be compiled and the pool has no room.
  const std::optional<Build>* state_of(BuildPool& pool, const Recipe& recipe);
  // Returns whether the pool had room for them all.
  bool start_builds_of(BuildPool& pool, const Case& which);

  Recipes recipes_;
  std::vector<std::string> architectures_;
  std::optional<Case> unstarted_;  // The last that was looked at, if the pool had no room for it.
  std::optional<BuildPool> pool_;  // Only a run with sources has one.
  std::unordered_map<uint64_t, std::optional<Build>> builds_;  // By key, with no binaries.
  uint64_t compiled_ = 0;
};

}  // namespace warpsweep
