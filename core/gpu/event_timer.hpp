// Times launches with CUDA events, behind a gate kernel.
#pragma once

#include <chrono>
#include <vector>

#include "device/pacer.hpp"
#include "gpu/comparer.hpp"
#include "gpu/graph.hpp"
#include "gpu/kernels.hpp"
#include "gpu/placements.hpp"
#include "gpu/settings.hpp"
#include "system/host.hpp"

namespace warpsweep::cuda {

// The GPU's Timer. A gate holds the stream until a launch is wholly queued, so the host's delay is not timed. CUDA
// cannot load a kernel behind a closed gate, so every kernel must have run once before it is sampled.
class EventTimer final : public Timer {
 public:
  // Returns with the GPU warmed up.
  EventTimer(Streams& streams, const SavedSettings& first_settings, Placements& placements, const DeviceInfo& info);
  Round sample(const RoundRequest& request) override;
  void mark(Stream stream, const char* label) override;
  void stall(double seconds) override;
  [[nodiscard]] double tick() const override { return tick_; }
  [[nodiscard]] double full_sm_clock() const override { return pacer_.full_clock(); }
  bool move_buffers(size_t placement) override { return placements_->move(placement); }
  Action capture(size_t launches, const Action& launch, const Relocation& relocation) override {
    CapturedGraph graph(*streams_, launches, launch);
    if (relocation) graph.relocate(relocation);
    return graph.instantiate();
  }
  Undo time_kernels_alone() override;
  bool is_shared() override;
  uint64_t count_kernels(const Action& action) override;

  // Queues the flush that leaves L2 cold or clean. Does nothing for a warm cache.
  void ready_cache(Cache cache, Stream stream);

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

  // `idle` and `idle_again` follow the interval's `stop`, each after a wait for all of the device's work. So `idle`
  // shows what the launch left running, and `idle_again` shows what the wait itself costs.
  struct Sample {
    Interval interval;
    OwnedEvent idle = make_event(cudaEventDefault);
    OwnedEvent idle_again = make_event(cudaEventDefault);
  };

  Round take_round(const RoundRequest& request, double rest);
  // Returns how long the launch kept the host busy.
  double queue_sample(const RoundRequest& request, const Sample& sample, bool looks_for_overrun);
  void wait() const;
  void flush_cache(Stream stream);
  void clean_cache(Stream stream);
  double read_clock();
  double measure_tick();

  Streams* streams_;
  const SavedSettings* first_settings_;
  Placements* placements_;
  Comparer comparer_;
  uint64_t l2_bytes_;
  unsigned sms_;
  Allocation l2_filler_;
  Allocation l2_cleaner_;  // Allocated when first needed.
  Allocation signal_memory_;
  volatile Signals* signals_;
  uint32_t ticket_ = 0;
  double tick_ = 0;
  Pacer pacer_;
  std::chrono::steady_clock::time_point rested_;  // When the rest after the last sample is over.
  std::optional<Stopwatch> since_watch_;
  bool is_shared_ = false, times_kernels_alone_ = false;
  std::vector<Sample> samples_;
  std::vector<Marked> marked_;
};

}  // namespace warpsweep::cuda
