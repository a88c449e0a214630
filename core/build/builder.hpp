// Recipes to binaries, through the cache.
#pragma once

#include <list>

#include "build/cache.hpp"
#include "build/compiler.hpp"
#include "system/child.hpp"
#include "system/host.hpp"

namespace warpsweep {

// Its functions throw NoCompiler, or a UserError if no recipe like this one could be built here.
class Builder {
 public:
  uint64_t key_of(const Recipe& recipe);
  // Empty if it must be compiled.
  std::optional<Build> find(const Recipe& recipe);
  // Compiles it in this process if it must. The process must not be using its current folder meanwhile.
  Build get(const Recipe& recipe);

 private:
  Compiler compiler_;
  BuildCache cache_;
};

// Compiles in child processes, one for each core or WARPSWEEP_BUILD_JOBS. Only a process that may make a Child can
// have one.
class BuildPool {
 public:
  enum class Priority { usual, lowest };
  explicit BuildPool(Priority priority = Priority::usual);

  struct Finished {
    uint64_t key = 0;
    Build build;
  };

  Builder& builder() { return builder_; }
  [[nodiscard]] bool has_room() const { return jobs_.size() < most_jobs_; }
  [[nodiscard]] size_t running() const { return jobs_.size(); }
  void start(const Recipe& recipe);
  // Without waiting.
  std::vector<Finished> take_finished();
  // To wait on.
  std::vector<Channel*> channels();

  // Waits for them all.
  std::vector<Build> build_all(const std::vector<Recipe>& recipes);

 private:
  struct Job {
    Job(uint64_t its_key, const std::function<void(Channel&)>& body)
        : key(its_key), child(body, Offspring::ended_too) {}
    uint64_t key;
    Child child;
    Stopwatch since_start;
  };

  Builder builder_;
  Priority priority_;
  size_t most_jobs_;
  TemporaryFolder folder_;  // It holds the jobs' own, which a job that is killed cannot remove.
  std::list<Job> jobs_;
};

}  // namespace warpsweep
