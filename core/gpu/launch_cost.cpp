#include "gpu/launch_cost.hpp"

#include <algorithm>
#include <array>

#include "gpu/graph.hpp"
#include "gpu/kernels.hpp"
#include "model/statistics.hpp"

namespace warpsweep::cuda {
namespace {

constexpr size_t streams_in_batch = 16;
constexpr size_t batches = 12;
// The first batches are never chosen. Their streams are quicker than any other for kernels that overlap, so choosing
// them only sometimes would make times differ between processes.
constexpr std::ptrdiff_t passed_over = 2;
constexpr int rounds = 9;

class ChainTimer {
 public:
  // Runs the chain's kernel once, since no kernel can be loaded behind a gate.
  explicit ChainTimer(cudaStream_t stream) {
    queue_chain(stream, 1);
    check(cudaDeviceSynchronize());
  }

  void queue_chain(cudaStream_t stream, size_t kernels) const {
    for (size_t i = 0; i < kernels; ++i) check(queue_increment(stream, {words_.get(), word_bytes}));
  }

  double seconds_of(const Action& queue_work, cudaStream_t stream) {
    constexpr uint64_t patience_ns = 1'000'000;
    check(queue_gate(stream, signals_, ++ticket_, patience_ns));
    check(cudaEventRecord(start_.get(), stream));
    queue_work();
    check(cudaEventRecord(stop_.get(), stream));
    signals_->released = ticket_;
    check(cudaStreamSynchronize(stream));
    return seconds_between(start_, stop_);
  }

 private:
  static constexpr uint64_t word_bytes = 256 << 10;
  Allocation words_ = allocate(MemoryKind::device, word_bytes);
  Allocation signal_memory_ = allocate(MemoryKind::pinned, sizeof(Signals));
  volatile Signals* signals_ = new (signal_memory_.get()) Signals;
  uint32_t ticket_ = 0;
  OwnedEvent start_ = make_event(cudaEventDefault);
  OwnedEvent stop_ = make_event(cudaEventDefault);
};

}  // namespace

OwnedStream make_quickest_stream() {
  std::vector<OwnedStream> streams((batches - 1) * streams_in_batch + 1);
  std::ranges::generate(streams, make_stream);
  ChainTimer timer(streams.front().get());
  // The batches are timed in turns, since the GPU's clock may still be rising.
  std::array<std::vector<double>, batches> times;
  for (int round = 0; round < rounds; ++round) {
    for (size_t batch = 0; batch < batches; ++batch) {
      cudaStream_t stream = streams[batch * streams_in_batch].get();
      times.at(batch).push_back(timer.seconds_of([&] { timer.queue_chain(stream, 16); }, stream));
    }
  }
  const auto quickest = static_cast<size_t>(
      std::ranges::min_element(times.begin() + passed_over, times.end(), {}, middle_mean) - times.begin());
  return std::move(streams[quickest * streams_in_batch]);
}

double seconds_per_graph_node(Streams& streams) {
  constexpr size_t nodes = 64;
  ChainTimer timer(streams.main());
  const Action queue_graph = CapturedGraph(streams, 1, [&] { timer.queue_chain(streams.main(), nodes); }).instantiate();
  queue_graph();
  std::vector<double> times(rounds);
  std::ranges::generate(times, [&] { return timer.seconds_of(queue_graph, streams.main()); });
  return middle_mean(times) / nodes;
}

}  // namespace warpsweep::cuda
