// A report as one HTML file that needs no network.
#pragma once

#include <ostream>

#include "results/results.hpp"

namespace warpsweep::html {

// `packed_plotly` is the Plotly library, gzipped and in base64, as cmake/Plotly.cmake packs it.
void write_page(std::ostream& out, const std::vector<Results>& runs, const std::string& packed_plotly);

}  // namespace warpsweep::html
