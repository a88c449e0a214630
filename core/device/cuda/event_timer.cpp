#include "device/cuda/event_timer.hpp"

#include <cmath>
#include <utility>

#include "system/host.hpp"

namespace warpsweep::cuda {
namespace {

constexpr uint64_t gate_patience_ns = 100'000'000;

// An idle GPU has dropped its clock. Some never reach their peak, so the wait for it has an end.
constexpr double shortest_warm_up = 0.005;
constexpr double longest_warm_up = 0.25;
constexpr double warm_clock_fraction = 0.95;

// It keeps a record to a sensible size.
constexpr size_t longest_timeline = 1024;

double seconds_between(const OwnedEvent& start, const OwnedEvent& stop) {
  float milliseconds = 0;
  check(cudaEventElapsedTime(&milliseconds, start.get(), stop.get()));
  return std::round(1e6 * milliseconds) / 1e9;
}

}  // namespace

EventTimer::EventTimer(Streams& streams, const DeviceInfo& info)
    : streams_(&streams),
      l2_bytes_(info.l2_bytes),
      l2_filler_(allocate(Space::device, info.l2_bytes)),
      signal_memory_(allocate(Space::pinned, sizeof(Signals))),
      signals_(new (signal_memory_.get()) Signals) {
  // This also loads each kernel that a sample uses: loading one behind a closed gate would wait for the gate.
  check(queue_gate(streams.main(), signals_, ticket_, gate_patience_ns));
  const Stopwatch warming;
  bool warm = false;
  while (!warm && warming.seconds() < longest_warm_up) {
    for (int i = 0; i < 32; ++i) flush_cache();
    warm = read_clock() >= warm_clock_fraction * info.peak_sm_clock && warming.seconds() >= shortest_warm_up;
  }
}

void EventTimer::stall(double seconds) {
  constexpr uint32_t never_released = UINT32_MAX;
  check(queue_gate(streams_->main(), signals_, never_released, static_cast<uint64_t>(1e9 * seconds)));
}

void EventTimer::mark(Stream stream, const char* label) {
  if (label != nullptr && marked_.size() < longest_timeline) {
    marked_.push_back({{label, streams_->number_of(stream)}});
    check(cudaEventRecord(marked_.back().interval.start.get(), stream));
  } else if (label == nullptr && !marked_.empty() && !std::exchange(marked_.back().ended, true)) {
    check(cudaEventRecord(marked_.back().interval.stop.get(), stream));
  }
}

void EventTimer::flush_cache() { check(cudaMemsetAsync(l2_filler_.get(), 0, l2_bytes_, streams_->main())); }

double EventTimer::read_clock() {
  check(queue_clock_reading(streams_->main(), signals_));
  check(cudaStreamSynchronize(streams_->main()));
  return signals_->sm_clock;
}

// Each sample has a gate of its own, opened as soon as the sample is queued. The host can then run ahead of the GPU,
// and only a single sample that overfills the launch queue is left waiting on itself.
double EventTimer::queue_sample(const RoundRequest& request, const Interval& interval) {
  request.restore();
  if (request.gated) check(queue_gate(streams_->main(), signals_, ++ticket_, gate_patience_ns));
  if (request.cache == Cache::cold) flush_cache();
  // With no gate, host work counts: it must not begin while the flush is still hiding it.
  if (!request.gated) check(cudaStreamSynchronize(streams_->main()));
  double host_seconds = 0;
  streams_->enclose(interval.start.get(), [&] {
    const Stopwatch launching;
    request.launch();
    host_seconds = launching.seconds();
  });
  check(cudaEventRecord(interval.stop.get(), streams_->main()));
  signals_->released = ticket_;
  return host_seconds;
}

Round EventTimer::sample(const RoundRequest& request) {
  if (intervals_.size() < request.samples) intervals_.resize(request.samples);
  check(cudaStreamSynchronize(streams_->main()));  // A stall ends by giving up.
  signals_->gave_up = 0;
  marked_.clear();
  Round round{.host_seconds = HUGE_VAL};
  for (size_t i = 0; i < request.samples && signals_->gave_up == 0; ++i)
    round.host_seconds = std::min(round.host_seconds, queue_sample(request, intervals_[i]));

  round.sm_clock = read_clock();
  const Stopwatch overrun;
  check(cudaDeviceSynchronize());
  round.overrun = overrun.seconds();
  if (signals_->gave_up != 0) return round;
  for (size_t i = 0; i < request.samples; ++i)
    round.samples.push_back(seconds_between(intervals_[i].start, intervals_[i].stop));
  for (auto& [operation, interval, ended] : marked_) {
    operation.start = seconds_between(intervals_.front().start, interval.start);
    operation.end = ended ? seconds_between(intervals_.front().start, interval.stop) : operation.start;
    round.timeline.push_back(operation);
  }
  return round;
}

}  // namespace warpsweep::cuda
