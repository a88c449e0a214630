// Why a case is slow, for a terminal.
#pragma once

#include <ostream>
#include <string>

#include "results/source_text.hpp"

namespace warpsweep {

// From a GPU, what bounds it. From the emulator, sentences on the worst access and on how many lanes are active.
std::string explanation_summary(const Outcome& outcome);
// A sentence on what its lines cannot show, or nothing.
std::string explanation_caveat(const Outcome& outcome);

// From a GPU, its costliest lines and what to try. From the emulator, a table of all its accesses.
void write_explanation(std::ostream& out, const Record& record, const KeptSources& kept_sources = {});

}  // namespace warpsweep
