// Comparisons on the GPU, which can be queued many times over before their findings are read.
#pragma once

#include <vector>

#include "device/device.hpp"
#include "gpu/handles.hpp"

namespace warpsweep::cuda {

class Comparer {
 public:
  Comparer(Stream stream, unsigned sms) : stream_(stream), sms_(sms) {}

  // Forgets what was found before.
  void start(const std::vector<Comparison>& comparisons);
  // Comparisons of memory that lies beyond `farthest` are passed over, and find nothing.
  void queue(MemoryKind farthest) const;
  // Waits for the stream. Each covers all the times that it was queued.
  [[nodiscard]] std::vector<Difference> differences() const;

 private:
  Stream stream_;
  unsigned sms_;
  std::vector<Comparison> comparisons_;
  Allocation tallies_;
  size_t capacity_ = 0;
};

}  // namespace warpsweep::cuda
