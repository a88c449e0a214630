// The right answer for part or all of a buffer, and the comparisons that hold a launch to it.
#pragma once

#include <optional>
#include <vector>

#include "verify/buffer.hpp"

namespace warpsweep {

// Who chose the tolerance. With neither, each real gets its type's usual one.
struct AskedTolerance {
  std::optional<Tolerance> by_plugin, by_spec;
  bool is_described = false;  // The benchmark is, so its own tolerance is in the spec too.
};

class Expectation {
 public:
  // One real of each element, or all its other bits.
  struct Part {
    Comparison comparison;
    double typical = 0;        // The median size of the expected reals that are not 0.
    bool is_too_wide = false;  // The tolerance would let a large share of them be anything.
  };

  // `actual` lies in the buffer, and `reference` makes what should be there.
  Expectation(Device& device, const Buffer& buffer, const Region& actual, const Generator& reference,
              const AskedTolerance& asked);

  [[nodiscard]] const Buffer& buffer() const { return *buffer_; }
  [[nodiscard]] const std::vector<Part>& parts() const { return parts_; }

  // As the benchmark's author would write it.
  [[nodiscard]] std::string tolerance_text(const Tolerance& tolerance) const;
  // In the buffer, of the element at this offset in the part.
  [[nodiscard]] uint64_t index_at(const Part& part, uint64_t offset) const;
  // What is wrong at this offset, which one of the parts found. `poison` is what an output held before, if it did.
  [[nodiscard]] std::string explain(const Part& part, uint64_t offset, std::optional<Poison> poison) const;

 private:
  void add_other_bits(const Region& actual);

  Device* device_;
  const Buffer* buffer_;
  bool is_described_;
  Allocation values_, mask_;
  std::vector<Part> parts_;
};

}  // namespace warpsweep
