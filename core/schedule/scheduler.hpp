// Which case a worker runs next.
#pragma once

#include <functional>
#include <optional>

#include "model/record.hpp"

namespace warpsweep {

struct ScheduledCase {
  Case which;
  int64_t attempt = 1;
};

// Chooses the cases, so that one supervisor can run both a fixed list (ListScheduler) and a search (SearchScheduler).
// The supervisor has only one thread, so no function here may wait.
class Scheduler {
 public:
  // Whether a case's builds have ended. Asking also starts the missing builds, if a core is free.
  using IsBuilt = std::function<bool(const Case&)>;

  virtual ~Scheduler() = default;

  // Empty if there is no case for this worker now. A worker waits for the builds of the case that it is given.
  virtual std::optional<ScheduledCase> next(size_t worker, const IsBuilt& is_built) = 0;
  // Gives each case that is soon to run once, so that it can be built ahead.
  virtual std::optional<Case> upcoming() = 0;
  virtual void observe(const Record& record) = 0;
  // Does slow work, such as proposing cases, while the workers are busy. Returns whether `next` may now have more.
  virtual bool prepare() = 0;
  // A scheduler that wants a pause gives out no more cases. Once the workers are idle, `take_pause` may use them, and
  // may add records to the run. It is the one function that may wait.
  [[nodiscard]] virtual bool wants_pause() const { return false; }
  virtual void take_pause() {}
  // Whether every case has its record.
  [[nodiscard]] virtual bool is_done() const = 0;
  // How many cases still lack a record. Empty if the number cannot be known, as in a search with a time budget.
  [[nodiscard]] virtual std::optional<uint64_t> cases_left() const = 0;
};

}  // namespace warpsweep
