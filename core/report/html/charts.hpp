// The charts that suit a sweep, as data for the page's scripts. One that leaves cases out says so in its `notes`.
#pragma once

#include "report/html/metric_data.hpp"
#include "results/search_findings.hpp"

namespace warpsweep::html {

// How much one contest may add to the page.
struct ContestAllowance {
  size_t bars = 0, map_cells = 0, tuning_cases = 0;
};
// An even share, on a page with so many contests.
ContestAllowance allowance_for(size_t contests);

// Every case if there is room; or else the best of each variant, and of its knobs' values as far as room allows.
std::vector<Entry> entries_to_draw(const Contest& contest, size_t room);
// Of one contest: its cases, launch shapes and timelines.
Json contest_charts(const Contest& contest, const Objective& objective, const ContestAllowance& allowance);
// Of one contest: a search's progress, which knobs mattered, any two of them together, and time against energy.
Json tuning_charts(const Contest& contest, const Objective& objective, const std::optional<SearchFindings>& findings,
                   const ContestAllowance& allowance);

// Across contests: lines over a swept parameter, and the roofline.
struct Trends {
  Json charts = Json::array();
  size_t left_out = 0;
};
Trends trend_charts(const Contests& contests);

// The fastest case of each variant with its knobs, fastest first.
std::vector<Entry> best_of_each(const Contest& contest);
// Adds the `variant` and `yardstick` by which the page picks a colour.
Json coloured_as(const Summary& summary, Json drawn);

}  // namespace warpsweep::html
