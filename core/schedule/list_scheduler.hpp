// The scheduler of a plain sweep, which shares a fixed list of cases among the workers.
#pragma once

#include <deque>
#include <string>
#include <vector>

#include "schedule/scheduler.hpp"
#include "store/pending.hpp"

namespace warpsweep {

// A worker takes a whole problem, so that the inputs are made once and rival cases meet on one GPU. Once no problem is
// left, an idle worker takes half of the longest queue among the workers with the same model of GPU.
class ListScheduler : public Scheduler {
 public:
  // `models` has each worker's device name.
  ListScheduler(const Run& run, PendingCases pending, std::vector<std::string> models);

  std::optional<ScheduledCase> next(size_t worker, const IsBuilt& is_built) override;
  std::optional<Case> upcoming() override;
  void observe(const Record& /*record*/) override { ++finished_; }
  bool prepare() override { return false; }
  [[nodiscard]] bool is_done() const override { return finished_ == pending_.size(); }
  [[nodiscard]] std::optional<uint64_t> cases_left() const override { return pending_.size() - finished_; }

 private:
  using Queue = std::deque<ScheduledCase>;

  void queue_next_problem(Queue& queue);
  void share_with(size_t worker);

  PendingCases pending_;
  CaseReader reader_, reader_ahead_;
  size_t queued_ = 0, looked_at_ = 0, finished_ = 0;
  std::vector<std::string> models_;
  std::vector<Queue> queues_;  // For each worker.
};

}  // namespace warpsweep
