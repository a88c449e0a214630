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

// The supervisor calls it from its one thread, so none of its functions may wait.
class Scheduler {
 public:
  // Whether a case's builds have ended. It starts those that have not, if there is a core for them.
  using IsBuilt = std::function<bool(const Case&)>;

  virtual ~Scheduler() = default;

  // Empty if there is none for this worker now. A worker waits for the builds of the case that it is given.
  virtual std::optional<ScheduledCase> next(size_t worker, const IsBuilt& is_built) = 0;
  // Gives each case that is soon to run once, so that it can be built ahead.
  virtual std::optional<Case> upcoming() = 0;
  virtual void observe(const Record& record) = 0;
  // Time to think, while the workers are busy. Returns whether `next` may now have more to give.
  virtual bool prepare() = 0;
  // Whether every case has its record.
  [[nodiscard]] virtual bool is_done() const = 0;
  // How many still lack one. Empty if that cannot be known.
  [[nodiscard]] virtual std::optional<uint64_t> cases_left() const = 0;
};

}  // namespace warpsweep
