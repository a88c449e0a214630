// A few thousand elements from all over a buffer, and the typical size of the numbers in them.
#pragma once

#include <vector>

#include "device/memory.hpp"

namespace warpsweep {

// A number within an element, such as a struct's field or a vector's component.
struct Member {
  const ElementType* type = nullptr;
  uint64_t offset = 0;
};

// Collects its elements while a buffer is generated, so nothing is read back from the device.
class Sample {
 public:
  Sample() = default;
  Sample(uint64_t count, uint64_t element_bytes);

  // A generator that calls `generator`, and keeps the sample's elements. The sample must outlive it.
  [[nodiscard]] Generator collecting(const Generator& generator);
  [[nodiscard]] std::vector<double> values_of(const Member& member) const;

 private:
  uint64_t element_bytes_ = 1;
  std::vector<uint64_t> indices_;  // In rising order.
  std::vector<std::byte> bytes_;
};

// Contents that a generator has made, taken from a set-up that is closing so that the next need not make them again.
struct KeptContents {
  Allocation memory{};
  uint64_t bytes = 0;
  MemoryKind space = MemoryKind::device;  // Of the buffer that the contents belong to.
  Sample sample{};

  [[nodiscard]] bool fit(const Region& region) const { return memory && bytes == region.size && space == region.space; }
};

// The median magnitude of the values, leaving out zeros, infinities, NaN and fillers: values that are often repeated.
// Where a group of small values lies well apart from the rest, it is the median of that group. 0 if nothing is left.
double typical_size(const std::vector<double>& values);

}  // namespace warpsweep
