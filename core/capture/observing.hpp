// Running the user's program with the capture's library in it.
#pragma once

#include "capture/launch.hpp"

namespace warpsweep::capture {

struct Observers {
  // Called at a kernel's first launch in each process. Returns the number of the launch to pause at, or 0.
  std::function<uint64_t(const std::string& symbol)> launch_wanted;
  // The program goes on when this returns or throws.
  std::function<void(const PausedLaunch&, PausedProgram&)> at_pause;
};

struct Observed {
  int status = 0;  // As a shell reports it.
  int signal = 0;  // The last stop signal that this process got meanwhile.
  bool has_used_cuda = false;
  std::vector<ShapeTally> tallies{};  // A shape may have several.
  std::string refusal{};              // Why the library could not listen or pause.
};

// The program has this process's input and output, and its own children are observed too. Waits for the program's end,
// also if an observer throws. The caller must defer stop signals, which are passed on to the program.
Observed observe(std::vector<std::string> words, const Observers& observers);

}  // namespace warpsweep::capture
