// A report as one HTML file that needs no network.
#pragma once

#include <filesystem>
#include <optional>
#include <ostream>

#include "report/results.hpp"

namespace warpsweep::html {

// Where this machine has Plotly: WARPSWEEP_PLOTLY, a conda or Python environment, or Debian's package.
std::optional<std::filesystem::path> find_plotly();
constexpr const char* plotly_hint =
    "For charts, install Plotly (apt install python3-plotly, or conda or pip install plotly), or set WARPSWEEP_PLOTLY "
    "to a plotly.min.js, and make the report again.";

// `plotly` is the library's source. Without it the page has its tables, and the hint.
void write_page(std::ostream& out, const std::vector<Results>& runs, const std::string& plotly);

}  // namespace warpsweep::html
