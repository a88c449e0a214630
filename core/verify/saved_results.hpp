// Copies of the results that a launch has left.
#pragma once

#include <map>

#include "verify/expectation.hpp"

namespace warpsweep {

class SavedResults {
 public:
  SavedResults(Device& device, const std::vector<const Buffer*>& buffers) : device_(&device) {
    for (const Buffer* buffer : buffers) {
      if (!buffer->is_result()) continue;
      const Region& region = buffer->region();
      const MemoryKind space = space_of_copies(region.space);
      const Allocation& copy = copies_[buffer] = device.allocate(space, region.size + 1);
      device.copy({copy.get(), region.size, space}, region.data);
    }
  }

  [[nodiscard]] std::byte* copy_for(const Expectation& expectation) const {
    const Buffer& buffer = expectation.buffer();
    return copies_.at(&buffer).get() + (expectation.actual().data - buffer.region().data);
  }

  // Whether the buffers hold the same bits now.
  [[nodiscard]] bool are_repeated() const {
    std::vector<Comparison> comparisons;
    comparisons.reserve(copies_.size());
    for (const auto& [buffer, copy] : copies_) comparisons.push_back({buffer->region(), copy.get()});
    return std::ranges::all_of(device_->compare(comparisons), [](const Difference& one) { return !one.first; });
  }

  void restore() const {
    for (const auto& [buffer, copy] : copies_) device_->copy(buffer->region(), copy.get());
  }

 private:
  Device* device_;
  std::map<const Buffer*, Allocation> copies_;
};

}  // namespace warpsweep
