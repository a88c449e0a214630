// How a run is going: a bar on a terminal, and a line for each case in a log.
#pragma once

#include <ostream>

#include "model/record.hpp"
#include "system/host.hpp"

namespace warpsweep {

class Progress {
 public:
  // `terminal_width` is 0 for a log.
  Progress(std::ostream& out, size_t terminal_width, uint64_t total)
      : out_(&out), width_(terminal_width), total_(total) {}
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() { erase_bar(); }

  void running(const Case& which);
  // So many builds are running, and so many have ended.
  void building(size_t running, uint64_t ended);
  void finished(const Record& record);

 private:
  void erase_bar();

  std::ostream* out_;
  size_t width_;
  uint64_t total_;
  uint64_t done_ = 0;
  size_t builds_running_ = 0;
  uint64_t builds_ended_ = 0;
  bool bar_is_up_ = false;
  Stopwatch since_start_, since_drawn_;
};

}  // namespace warpsweep
