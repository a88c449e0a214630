// The best that each problem has had so far, on each model of GPU.
#pragma once

#include <cmath>
#include <unordered_map>

#include "store/run.hpp"

namespace warpsweep {

// It follows only a search, or a run that drops slow cases. The run must outlive it.
class Leaders {
 public:
  // It starts from the run's records.
  explicit Leaders(const Run& run);

  void observe(const Record& record);

  // Each of these takes the record that is being made, with its device.

  // The objective's value. Empty if no case has one.
  [[nodiscard]] std::optional<double> best_beside(const Record& record) const;
  // Above this time between two events, the case need not be timed precisely. Endless if it must.
  [[nodiscard]] double drop_time_for(const Record& record) const;

 private:
  struct Leader {
    double score = HUGE_VAL, time = HUGE_VAL;
  };

  [[nodiscard]] bool needs_own_time(const Record& record) const;
  [[nodiscard]] Leader leader_at(uint64_t key) const;

  const Manifest* manifest_;
  bool is_needed_;
  std::unordered_map<uint64_t, Leader> leaders_;  // Of contests, and of some variants within them.
};

}  // namespace warpsweep
