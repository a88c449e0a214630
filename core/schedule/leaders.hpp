// The best result so far in each contest: one problem on one model of GPU.
#pragma once

#include <cmath>
#include <unordered_map>

#include "store/run.hpp"

namespace warpsweep {

// Follows the records, to show the best value so far and to decide when a slow case needs no more samples. Does nothing
// unless the run is a search or has `measure.drop`. The run must outlive this object.
class Leaders {
 public:
  // Starts from the records that the run already has.
  explicit Leaders(const Run& run);

  void observe(const Record& record);

  // The next two functions take the record that is being made, whose device must be filled in.

  // The objective's best value in the record's contest. Empty if no case there has a value yet.
  [[nodiscard]] std::optional<double> best_beside(const Record& record) const;
  // Above this time between two events, the case need not be timed precisely. Infinite if there is no such limit.
  [[nodiscard]] double drop_time_for(const Record& record) const;

 private:
  struct Leader {
    double score = HUGE_VAL, time = HUGE_VAL;
  };

  [[nodiscard]] bool needs_own_time(const Record& record) const;
  [[nodiscard]] Leader leader_at(uint64_t key) const;

  const Manifest* manifest_;
  bool is_needed_;
  std::unordered_map<uint64_t, Leader> leaders_;  // By contest, and by variant where `needs_own_time`.
};

}  // namespace warpsweep
