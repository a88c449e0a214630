// A run's plan.json: all that it was planned with, but for the cases.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/benchmark.hpp"
#include "model/json.hpp"
#include "model/reals.hpp"
#include "model/search.hpp"

namespace warpsweep {

enum class Cache { cold, warm, clean };
constexpr std::array<std::string_view, 3> cache_names{"cold", "warm", "clean"};
inline std::string_view to_text(Cache cache) { return cache_names.at(static_cast<size_t>(cache)); }

enum class TimerKind { events, graph, kernels, sustained };
constexpr std::array<std::string_view, 4> timer_names{"events", "graph", "kernels", "sustained"};
inline std::string_view to_text(TimerKind timer) { return timer_names.at(static_cast<size_t>(timer)); }

// Follows "timed": "in a graph".
inline std::string_view how_timed(TimerKind timer) {
  return std::array{"between events", "in a graph", "by its kernels", "in a long loop"}.at(static_cast<size_t>(timer));
}

// Times are in seconds.
struct Measure {
  Cache cache = Cache::cold;
  TimerKind timer = TimerKind::events;
  double precision = 0.01;
  double budget = 1;
  double timeout = 60;
  uint64_t seed = 1;
  StatedTolerance tolerance;  // For every real, in place of the plugin's.
  double drop = 0;  // A case that is surely so many times slower than the best gets no more samples. 0 drops none.
  bool skips_playoff = false;
  AuditScope audit = AuditScope::best;
  std::vector<AuditPass> skipped_passes;
  bool energy = false;
  bool counters = false;
  std::vector<std::string> further_counters;  // By the hardware's names.

  [[nodiscard]] bool audits_with(AuditPass pass) const;
};

// What a case's result depends on, beside its plugin and its device: "cache=cold seed=1".
std::string method_text(const Measure& measure);

// The git commit that a run's source was at.
struct Commit {
  std::string hash;        // Empty if the source lay in no repository.
  bool is_edited = false;  // A tracked file had changes that were not committed.

  // "3fa9c2e1d0", or "3fa9c2e1d0, edited". Empty with no hash.
  [[nodiscard]] std::string short_text() const { return hash.substr(0, 10) + (is_edited ? ", edited" : ""); }
};

struct Manifest {
  int format = run_format;
  std::string name;
  std::string description;
  std::string created;
  std::string version;  // Of the program that planned it.
  std::string spec_file;
  std::string spec_text;
  std::vector<std::string> overrides;
  DeviceKind device_kind = DeviceKind::cuda;
  bool fell_back = false;  // To the emulator, when a GPU would have been taken.
  Measure measure;
  std::vector<std::string> baselines;  // A contest takes the first of these variants that it has.
  std::vector<std::string> claims;
  std::vector<std::string> sbatch_options;
  uint64_t case_count = 0;  // 0 for a search.
  std::vector<Plugin> plugins;
  std::vector<DataFile> data{};
  std::optional<Search> search{};
  Commit commit{};

  [[nodiscard]] Objective objective() const { return search ? search->objective : Objective{}; }
};

// A job array that works on a run.
struct Job {
  std::string id;
  std::string cluster;               // Empty for the local one.
  std::vector<std::string> options;  // Those of `submit` that a further submission would repeat.
  std::string folder{};              // Where the run was when it was submitted.
};

}  // namespace warpsweep
