// Why a case is slow, for a terminal.
#pragma once

#include <ostream>
#include <string>

#include "results/source_text.hpp"

namespace warpsweep {

// For a GPU's profile, what bounds the case. For the emulator, its worst access and how many lanes are active.
std::string explanation_summary(const Outcome& outcome);
// A sentence on what the figures for each source line cannot show, or an empty string.
std::string explanation_caveat(const Outcome& outcome);

// For a GPU's profile, the case's costliest lines and what to try. For the emulator, a table of all its accesses.
void write_explanation(std::ostream& out, const Record& record, const KeptSources& kept_sources = {});

}  // namespace warpsweep
