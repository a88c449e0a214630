// What the emulator saw, in words.
#pragma once

#include <ostream>
#include <string>

#include "model/record.hpp"

namespace warpsweep {

// The access that wastes the most sectors or wavefronts in all, or null if none wastes enough to matter.
const Access* worst_access(const Outcome& outcome);
// "each warp writes 32 sectors where 4 would do".
std::string waste_text(const Access& access);
// "tiled.cuh:45".
std::string place_text(const Access& access);

// A table of the case's accesses, with their source where the file can be read, and a sentence on the worst.
void write_explanation(std::ostream& out, const Record& record);

}  // namespace warpsweep
