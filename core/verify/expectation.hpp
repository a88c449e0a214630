// The right answer for part or all of a buffer, and the comparisons that check a launch against that answer.
#pragma once

#include <optional>
#include <vector>

#include "verify/buffer.hpp"

namespace warpsweep {

// The tolerances that the plugin and the spec ask for. The spec's wins. With neither, a real gets its type's usual one.
struct AskedTolerance {
  std::optional<Tolerance> by_plugin, by_spec;
  // True if the benchmark is described in the spec. Advice on tolerances then shows YAML, not C++.
  bool is_described = false;
};

// Keeps the expected values in the same kind of memory as the results, so that the results are compared where they lie.
// Each real member of an element is a separate Part, since each has its own tolerance.
class Expectation {
 public:
  // The comparison of one real member of every element, or of all the bits that belong to no real.
  struct Part {
    Comparison comparison;
    double typical = 0;        // The median size of the expected reals that are not 0.
    bool is_too_wide = false;  // The tolerance would let a large share of those reals be anything.
  };

  // `actual` is a part of `buffer`, and `reference` generates the values that should be there.
  Expectation(Device& device, const Buffer& buffer, const Region& actual, const Generator& reference,
              const AskedTolerance& asked);

  [[nodiscard]] const Buffer& buffer() const { return *buffer_; }
  [[nodiscard]] const std::vector<Part>& parts() const { return parts_; }

  // The tolerance as the benchmark's author would write it: in YAML or in C++.
  [[nodiscard]] std::string tolerance_text(const Tolerance& tolerance) const;
  // The index in the buffer of the element that lies `offset` bytes into the part.
  [[nodiscard]] uint64_t index_at(const Part& part, uint64_t offset) const;
  // Says what is wrong at the `offset` that `part` found. `poison` is what an output held before the launch, if any.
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
