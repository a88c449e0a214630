// The rows of the page's table of cases.
#pragma once

#include "report/html/metric_data.hpp"
#include "results/ranking.hpp"

namespace warpsweep::html {

constexpr size_t most_table_rows = 2000;

// Faults come first. A large run keeps its faults, then each contest's winner and baseline, then its fastest cases.
Json case_rows(const Contests& contests, const Objective& objective);

}  // namespace warpsweep::html
