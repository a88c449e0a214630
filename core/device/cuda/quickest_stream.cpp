#include "device/cuda/quickest_stream.hpp"

#include <algorithm>
#include <array>

#include "device/cuda/kernels.hpp"
#include "model/statistics.hpp"

namespace warpsweep::cuda {
namespace {

constexpr size_t streams_in_batch = 16;
constexpr size_t batches = 12;
// The first streams are quicker than any other for kernels that overlap, so choosing them only sometimes would show.
constexpr std::ptrdiff_t passed_over = 2;
constexpr int rounds = 9;

class ChainTimer {
 public:
  // No kernel can be loaded behind a gate.
  ChainTimer() {
    check(queue_increment(nullptr, words()));
    check(cudaDeviceSynchronize());
  }

  double seconds_on(cudaStream_t stream) {
    constexpr int kernels = 16;
    constexpr uint64_t patience_ns = 1'000'000;
    check(queue_gate(stream, signals_, ++ticket_, patience_ns));
    check(cudaEventRecord(start_.get(), stream));
    for (int i = 0; i < kernels; ++i) check(queue_increment(stream, words()));
    check(cudaEventRecord(stop_.get(), stream));
    signals_->released = ticket_;
    check(cudaStreamSynchronize(stream));
    return seconds_between(start_, stop_);
  }

 private:
  [[nodiscard]] Region words() const { return {words_.get(), word_bytes}; }

  static constexpr uint64_t word_bytes = 256 << 10;
  Allocation words_ = allocate(Space::device, word_bytes);
  Allocation signal_memory_ = allocate(Space::pinned, sizeof(Signals));
  volatile Signals* signals_ = new (signal_memory_.get()) Signals;
  uint32_t ticket_ = 0;
  OwnedEvent start_ = make_event(cudaEventDefault);
  OwnedEvent stop_ = make_event(cudaEventDefault);
};

}  // namespace

OwnedStream make_quickest_stream() {
  std::vector<OwnedStream> streams((batches - 1) * streams_in_batch + 1);
  std::ranges::generate(streams, make_stream);
  ChainTimer timer;
  // In turns, since the GPU's clock may still be rising.
  std::array<std::vector<double>, batches> times;
  for (int round = 0; round < rounds; ++round) {
    for (size_t batch = 0; batch < batches; ++batch)
      times.at(batch).push_back(timer.seconds_on(streams[batch * streams_in_batch].get()));
  }
  const auto quickest = static_cast<size_t>(
      std::ranges::min_element(times.begin() + passed_over, times.end(), {}, middle_mean) - times.begin());
  return std::move(streams[quickest * streams_in_batch]);
}

}  // namespace warpsweep::cuda
