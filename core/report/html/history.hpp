// The page's account of three runs or more: each case across the runs, and the steps at which a case changed.
#pragma once

#include "report/html/metric_data.hpp"
#include "results/results.hpp"

namespace warpsweep::html {

// The runs are in the order in which they were named. Null if no case has times in several of them.
Json history_of(const std::vector<Results>& runs);

}  // namespace warpsweep::html
