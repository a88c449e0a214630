// Comparisons on the GPU, which can be queued many times over before their findings are read.
#pragma once

#include <vector>

#include "device/device.hpp"
#include "gpu/handles.hpp"

namespace warpsweep::cuda {

// Adds up each comparison's findings in device memory, so that the host need not wait after each launch.
class Comparer {
 public:
  Comparer(Stream stream, unsigned sms) : stream_(stream), sms_(sms) {}

  // Sets the comparisons that `queue` will run, and forgets earlier findings.
  void start(const std::vector<Comparison>& comparisons);
  // Queues each comparison once. A comparison of memory beyond `farthest` is passed over, and finds nothing.
  void queue(MemoryKind farthest) const;
  // Waits for the stream. Each Difference covers every time that its comparison was queued since `start`.
  [[nodiscard]] std::vector<Difference> differences() const;

 private:
  Stream stream_;
  unsigned sms_;
  std::vector<Comparison> comparisons_;
  Allocation tallies_;
  size_t capacity_ = 0;
};

}  // namespace warpsweep::cuda
