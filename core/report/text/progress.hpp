// How a run is going: a bar on a terminal, and a line for each case in a log.
#pragma once

#include <ostream>

#include "model/search.hpp"
#include "system/host.hpp"

namespace warpsweep {

class Progress {
 public:
  // `terminal_width` is 0 for a log. The `total` is empty where it cannot be known.
  Progress(std::ostream& out, size_t terminal_width, std::optional<uint64_t> total, Objective objective = {})
      : out_(&out), width_(terminal_width), total_(total), objective_(std::move(objective)) {}
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() { erase_bar(); }

  void running(const Case& which);
  // So many builds are running, and so many have ended.
  void building(size_t running, uint64_t ended);
  // The objective's best value so far, in the problem of the case that is given next.
  void leading(std::optional<double> best) { best_ = best; }
  void finished(const Record& record);
  // Where a search has found its space smaller than its budget, or another process has done some of it.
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
