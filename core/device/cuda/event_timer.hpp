// Times launches with CUDA events, behind a gate kernel.
#pragma once

#include <vector>

#include "device/cuda/kernels.hpp"
#include "device/cuda/streams.hpp"

namespace warpsweep::cuda {

class EventTimer final : public Timer {
 public:
  // Returns with the GPU warmed up.
  EventTimer(Streams& streams, const DeviceInfo& info);
  Round sample(const RoundRequest& request) override;
  void mark(Stream stream, const char* label) override;
  void stall(double seconds) override;

 private:
  struct Interval {
    OwnedEvent start = make_event(cudaEventDefault);
    OwnedEvent stop = make_event(cudaEventDefault);
  };

  struct Marked {
    Operation operation;
    Interval interval{};
    bool ended = false;
  };

  // Returns how long the launch kept the host busy.
  double queue_sample(const RoundRequest& request, const Interval& interval);
  void flush_cache();
  double read_clock();

  Streams* streams_;
  uint64_t l2_bytes_;
  Allocation l2_filler_;
  Allocation signal_memory_;
  volatile Signals* signals_;
  uint32_t ticket_ = 0;
  std::vector<Interval> intervals_;
  std::vector<Marked> marked_;
};

}  // namespace warpsweep::cuda
