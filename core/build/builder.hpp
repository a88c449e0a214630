// Recipes to binaries, through the cache.
#pragma once

#include <list>

#include "build/cache.hpp"
#include "build/compiler.hpp"
#include "system/child.hpp"
#include "system/host.hpp"
#include "system/limits.hpp"

namespace warpsweep {

// Its functions throw NoCompiler, or a UserError if no recipe like this one could be built here.
class Builder {
 public:
  uint64_t key_of(const Recipe& recipe);
  // Empty if it must be compiled.
  std::optional<Build> find(const Recipe& recipe);
  // Compiles it in this process if it must. The process must not be using its current folder meanwhile.
  Build get(const Recipe& recipe);

  // The most memory that a build has needed, of those that were found or noted. 0 if there has been none.
  [[nodiscard]] uint64_t peak_bytes() const { return peak_bytes_; }
  void note(const Build& build) { peak_bytes_ = std::max(peak_bytes_, build.peak_bytes); }

 private:
  uint64_t key_in_cache(const Recipe& recipe, const std::vector<Build>& objects);

  uint64_t peak_bytes_ = 0;
  Compiler compiler_;
  BuildCache cache_;
};

// How many builds may run at once: one for each core, as far as the memory holds them, and at least one. A `peak_bytes`
// of 0 means that no build has been measured yet.
size_t builds_that_fit(unsigned cores, uint64_t free_bytes, uint64_t peak_bytes);

// Compiles in child processes: WARPSWEEP_BUILD_JOBS of them, or else as many as fit. Only a process that may make a
// Child can have a pool.
class BuildPool {
 public:
  enum class Priority { usual, lowest };
  explicit BuildPool(Priority priority = Priority::usual);

  struct Finished {
    uint64_t key = 0;
    Build build;
  };

  Builder& builder() { return builder_; }
  [[nodiscard]] size_t most_jobs() const;
  [[nodiscard]] bool has_room() const { return jobs_.size() < most_jobs(); }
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
    bool is_python = false;
  };

  Builder builder_;
  Priority priority_;
  std::optional<size_t> asked_jobs_;
  unsigned cores_ = usable_cores();
  uint64_t free_bytes_ = free_memory();  // Before any of the pool's builds took its share.
  TemporaryFolder folder_;               // It holds the jobs' own, which a job that is killed cannot remove.
  std::list<Job> jobs_;
};

}  // namespace warpsweep
