// How a search improved, and which knobs mattered, as tables.
#pragma once

#include "results/search_findings.hpp"

namespace warpsweep {

// The tables for a terminal, with each line indented.
std::string findings_text(const SearchFindings& findings, const Objective& objective);

}  // namespace warpsweep
