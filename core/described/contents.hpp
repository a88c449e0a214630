// What a described buffer starts with, and what a file says that it should end with.
#pragma once

#include "data/array.hpp"
#include "described/described.hpp"
#include "device/memory.hpp"

namespace warpsweep {

// Gives a data file by the name that the spec has for it. Only a Generator that is called uses it.
using ArrayReader = std::function<Array(const std::string& name)>;

// A range that the buffers with default contents take in place of their usual one: either the integers, or the reals.
struct OtherContents {
  bool is_for_reals = false;
  double low = 0, high = 0;

  auto operator<=>(const OtherContents&) const = default;
};

// Both throw a UserError that points into the spec.
Generator first_contents(const CaseValues& values, const BufferDescription& buffer, uint64_t seed,
                         const std::optional<OtherContents>& other, const ArrayReader& read_array);
// Reals are rounded to the buffer's type.
Generator expected_contents(const CaseValues& values, const BufferDescription& buffer, const Text& file,
                            const ArrayReader& read_array);

}  // namespace warpsweep
