// Stopping cleanly when asked to.
#pragma once

#include <array>
#include <csignal>
#include <exception>

namespace warpsweep {

constexpr std::array<int, 3> stop_signals{SIGINT, SIGTERM, SIGHUP};

struct Interrupted : std::exception {
  explicit Interrupted(int number) : signal(number) {}
  int signal;
};

// While one lives, a stop signal is only noted. One that was ignored, as under nohup, stays ignored.
class DeferredStop {
 public:
  DeferredStop();
  DeferredStop(const DeferredStop&) = delete;
  DeferredStop& operator=(const DeferredStop&) = delete;
  ~DeferredStop();

 private:
  std::array<struct sigaction, stop_signals.size()> previous_{};
};

// While one lives, a write to a pipe that no one reads only fails. Programs that are started meanwhile do not inherit
// that.
class OutliveClosedPipes {
 public:
  OutliveClosedPipes() : previous_(std::signal(SIGPIPE, [](int /*signal*/) {})) {}
  OutliveClosedPipes(const OutliveClosedPipes&) = delete;
  OutliveClosedPipes& operator=(const OutliveClosedPipes&) = delete;
  ~OutliveClosedPipes() { std::signal(SIGPIPE, previous_); }

 private:
  void (*previous_)(int);
};

// From now on SIGUSR1, a scheduler's warning of the wall limit, is only noted.
void listen_for_warning();
bool was_warned();

// Returns the stop signal that was noted, or 0, and forgets it.
int take_stop_signal();

// Throws Interrupted if a stop signal was noted.
void stop_if_asked();

}  // namespace warpsweep
