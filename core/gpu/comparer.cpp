#include "gpu/comparer.hpp"

#include <algorithm>

#include "gpu/kernels.hpp"
#include "model/text.hpp"

namespace warpsweep::cuda {

void Comparer::start(const std::vector<Comparison>& comparisons) {
  comparisons_ = comparisons;
  if (comparisons.empty()) return;
  const size_t bytes = comparisons.size() * sizeof(DifferenceTally);
  if (comparisons.size() > capacity_) {
    tallies_ = allocate(MemoryKind::device, bytes);
    capacity_ = comparisons.size();
  }
  check(cudaMemsetAsync(tallies_.get(), 0, bytes, stream_));
}

void Comparer::queue(MemoryKind farthest) const {
  auto* tallies = reinterpret_cast<DifferenceTally*>(tallies_.get());
  for (size_t i = 0; i < comparisons_.size(); ++i) {
    if (comparisons_[i].actual.space <= farthest) check(queue_comparison(stream_, comparisons_[i], tallies + i, sms_));
  }
}

std::vector<Difference> Comparer::differences() const {
  if (comparisons_.empty()) return {};
  std::vector<DifferenceTally> tallies(comparisons_.size());
  check(cudaMemcpyAsync(tallies.data(), tallies_.get(), tallies.size() * sizeof(DifferenceTally),
                        cudaMemcpyDeviceToHost, stream_));
  check(cudaStreamSynchronize(stream_));
  return transformed(tallies, &DifferenceTally::difference);
}

}  // namespace warpsweep::cuda
