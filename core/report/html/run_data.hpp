// All that the page shows of one run.
#pragma once

#include "report/html/metric_data.hpp"
#include "results/results.hpp"

namespace warpsweep::html {

Json run_data(const Results& results);

}  // namespace warpsweep::html
