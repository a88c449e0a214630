// Keeps the compilers busy on the cases that are to come, so that a worker finds each build in the cache.
#pragma once

#include <unordered_map>
#include <unordered_set>

#include "build/builder.hpp"
#include "schedule/scheduler.hpp"
#include "worker/recipes.hpp"

namespace warpsweep {

// Starts builds in a pool of low priority, and remembers how each ended. The functions never wait. They throw a
// UserError if nothing can be built here, as when there is no compiler.
class BuildAhead {
 public:
  // `devices` has each worker's device.
  BuildAhead(const Run& run, const std::vector<DeviceInfo>& devices);

  // Starts the case's builds, and is empty until they end. Then ok if the case can run, or else the case's outcome.
  std::optional<Outcome> readiness(const Case& which, const DeviceInfo& device);
  // Starts the build, and is null until it ends. Unlike a case's builds, this one keeps its binary.
  const Build* build_of(const Recipe& recipe);
  // Notes the builds that have ended.
  void collect();
  // Starts the builds of the scheduler's upcoming cases, while there are free cores.
  void look_ahead(Scheduler& scheduler);

  [[nodiscard]] size_t running() const { return pool_ ? pool_->running() : 0; }
  [[nodiscard]] uint64_t compiled() const { return compiled_; }
  std::vector<Channel*> channels() { return pool_ ? pool_->channels() : std::vector<Channel*>{}; }

 private:
  // Starts the build if need be. Points to an empty value while the build runs. Null if the pool has no room for it.
  const std::optional<Build>* state_of(BuildPool& pool, const Recipe& recipe);
  // Returns whether the pool had room for all the case's builds.
  bool start_builds_of(BuildPool& pool, const Case& which);

  Recipes recipes_;
  std::vector<std::string> architectures_;
  std::optional<Case> unstarted_;  // An upcoming case whose builds still wait for room in the pool.
  std::optional<BuildPool> pool_;  // Empty if the run has no sources to compile.
  std::unordered_map<uint64_t, std::optional<Build>> builds_;  // By the recipe's key, with no binaries.
  std::unordered_set<uint64_t> kept_;                          // The keys of the builds that do keep their binaries.
  uint64_t compiled_ = 0;
};

}  // namespace warpsweep
