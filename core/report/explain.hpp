// What the emulator saw, in words.
#pragma once

#include <ostream>
#include <string>

#include "report/source_text.hpp"

namespace warpsweep {

struct CostlyAccess {
  const Access* access = nullptr;
  double share = 0;  // Of all the case's sectors and wavefronts, that this access wastes.
};
// Those that waste enough to matter, the worst first.
std::vector<CostlyAccess> costly_accesses(const Outcome& outcome);
// The first of them, or null.
const Access* worst_access(const Outcome& outcome);
// "each warp writes 32 sectors where 4 would do".
std::string waste_text(const Access& access);
// A sentence on what to try.
const char* advice_text(const Access& access);
// "tiled.cuh:45".
std::string place_text(const Access& access);

// Sentences on the worst access, and on how many lanes are active.
std::string explanation_summary(const Outcome& outcome);
constexpr const char* source_engine_caveat =
    "These count the source as written. Built with nvcc, a plugin is counted as it was compiled.";

// A table of the case's accesses, with their source where the file can be read, and a sentence on the worst.
void write_explanation(std::ostream& out, const Record& record, const KeptSources& kept_sources = {});

}  // namespace warpsweep
