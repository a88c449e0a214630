// What a described buffer starts with, and what a file says that it should end with.
#pragma once

#include "data/array.hpp"
#include "described/described.hpp"
#include "device/memory.hpp"
#include "model/audit.hpp"

namespace warpsweep {

// Gives a data file by the name that the spec has for it. Only a Generator that is called uses it.
using ArrayReader = std::function<Array(const std::string& name)>;

// The buffers of reals, or of integers, that have default contents: "`x` and `y`". Empty if there are none.
std::string names_with_default_contents(const CaseValues& values, bool are_reals);
// "`x` from 0 to 255", or "`x` all 0".
std::string contents_text(const CaseValues& values, const OtherContents& contents);
// Whether these contents would change any buffer, and the right answers can be worked out for them.
bool can_take_contents(const CaseValues& values, const OtherContents& contents);

// Both throw a UserError that points into the spec. The first knows nothing of `values` and `setup`, which are code.
Generator first_contents(const CaseValues& values, const BufferDescription& buffer, uint64_t seed,
                         const std::optional<OtherContents>& other, const ArrayReader& read_array);
// Reals are rounded to the buffer's type.
Generator expected_contents(const CaseValues& values, const BufferDescription& buffer, const Text& file,
                            const ArrayReader& read_array);

}  // namespace warpsweep
