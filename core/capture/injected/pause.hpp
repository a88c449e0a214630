// Holding the program at one launch, and showing its memory to `warpsweep capture` meanwhile.
#pragma once

#include <condition_variable>

#include "capture/injected/holdings.hpp"
#include "system/child.hpp"

namespace warpsweep::capture {

// Keeps the program's other threads from giving the GPU work, or changing its memory, during a pause.
class Turnstile {
 public:
  void enter();
  void leave();
  // Waits for those that have entered to leave. False if they do not.
  bool close();
  void open();

 private:
  std::unique_lock<std::mutex> wait_until_open();

  std::mutex mutex_;
  std::condition_variable changed_;
  int inside_ = 0;
  bool is_closed_ = false;
};

// Lives from the start of the launch's call to its end. It does not throw: the command hears of any failure.
class Pause {
 public:
  // Returns when the command lets the launch run.
  Pause(const cuda::DriverLaunch& launch, Channel& command, Holdings& holdings, Turnstile& turnstile);
  Pause(const Pause&) = delete;
  Pause& operator=(const Pause&) = delete;
  ~Pause();

  // Call as the launch's call returns. Returns when the command lets the program go on.
  void show_results(CUresult result);

 private:
  PausedLaunch describe(const cuda::DriverLaunch& launch, Holdings& holdings);
  void open_window();
  void serve();
  void read(const Range& range) const;

  Channel* command_;
  Turnstile* turnstile_;
  CUfunction handle_ = nullptr;
  CUmodule module_ = nullptr;
  std::vector<Range> readable_;
  void* window_ = nullptr;
  bool awaits_results_ = false;
};

}  // namespace warpsweep::capture
