// The charts that suit a sweep, as data for the page's scripts. A chart that leaves cases out says so in its `notes`.
#pragma once

#include "report/html/metric_data.hpp"
#include "results/search_findings.hpp"

namespace warpsweep::html {

// How much one contest may add to the page.
struct ContestAllowance {
  size_t bars = 0, map_cells = 0, tuning_cases = 0;
};
// Each contest's even share of a page that has so many contests.
ContestAllowance allowance_for(size_t contests);

// Every `ok` case if they fit in `room`. Otherwise each variant's best case, and while there is room, the best for
// each set of knobs.
std::vector<Entry> entries_to_draw(const Contest& contest, size_t room);
// One contest's charts of its cases, launch shapes and timelines.
Json contest_charts(const Contest& contest, const Objective& objective, const ContestAllowance& allowance);
// One contest's charts of a search's progress, which knobs mattered, any two knobs together, and time against energy.
Json tuning_charts(const Contest& contest, const Objective& objective, const std::optional<SearchFindings>& findings,
                   const ContestAllowance& allowance);

// Charts across contests: lines over a swept parameter, and the roofline. `left_out` counts charts over the limit.
struct Trends {
  Json charts = Json::array();
  size_t left_out = 0;
};
Trends trend_charts(const Contests& contests);

// The fastest case of each variant with its knobs, fastest first.
std::vector<Entry> best_of_each(const Contest& contest);
// Returns `drawn` with the `variant` and `yardstick` fields, by which the page picks a colour.
Json coloured_as(const Summary& summary, Json drawn);

}  // namespace warpsweep::html
