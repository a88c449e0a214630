// Numbers as people write them: 1048576, 1_048_576, 1e6, 0x40, 64Ki, 256 MiB.
#pragma once

#include "model/case.hpp"
#include "spec/text.hpp"

namespace warpsweep {

// Reads the number that starts at `offset`, and moves `offset` past it. A whole number gives an exact integer.
Value read_number(const Text& source, size_t& offset);

}  // namespace warpsweep
