// The charts that suit a sweep, as data for charts.js. Each is cut down to what a page can draw.
#pragma once

#include <nlohmann/json.hpp>

#include "report/search_findings.hpp"

namespace warpsweep::html {

using Json = nlohmann::json;

// Of one race: its variants, launch shapes, counters and timelines.
Json race_charts(const Race& race, const Objective& objective);
// Puts these first: the best so far against the cases tried, and which knobs mattered.
void add_search_charts(Json& charts, const SearchFindings& findings, const Objective& objective);
// Across races: lines over a swept parameter, and the roofline.
Json trend_charts(const Races& races);
// The problems that several runs share.
Json side_by_side_charts(const std::vector<Results>& runs, const std::vector<Races>& races);

// The fastest case of each variant with its knobs, fastest first.
std::vector<Entry> best_of_each(const Race& race);

}  // namespace warpsweep::html
