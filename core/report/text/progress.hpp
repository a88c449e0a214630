// How a run is going: a bar on a terminal, and a line for each case in a log.
#pragma once

#include <ostream>

#include "model/search.hpp"
#include "system/host.hpp"

namespace warpsweep {

// Shows a run's progress as cases start and finish. On a terminal it redraws one line in place, and only a fault gets
// a line of its own. The destructor erases the bar.
class Progress {
 public:
  // `terminal_width` is 0 for a log. The `total` is empty where it cannot be known.
  Progress(std::ostream& out, size_t terminal_width, std::optional<uint64_t> total, Objective objective = {})
      : out_(&out), width_(terminal_width), total_(total), objective_(std::move(objective)) {}
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() { erase_bar(); }

  void running(const Case& which);
  // Sets how many builds are running and how many have ended, for the next drawing of the bar.
  void building(size_t running, uint64_t ended);
  // Sets the objective's best value so far, in the problem of the case next given to running() or finished().
  void leading(std::optional<double> best) { best_ = best; }
  void finished(const Record& record);
  // Corrects the total, when a search's space proves smaller than its budget or another process has run some cases.
  void set_cases_left(uint64_t count) { total_ = done_ + count; }

 private:
  [[nodiscard]] std::string count_done(bool is_padded) const;
  void erase_bar();

  std::ostream* out_;
  size_t width_;
  std::optional<uint64_t> total_;
  Objective objective_;
  std::optional<double> best_;
  uint64_t done_ = 0;
  size_t builds_running_ = 0;
  uint64_t builds_ended_ = 0;
  bool bar_is_up_ = false;
  Stopwatch since_start_, since_drawn_;
};

}  // namespace warpsweep
