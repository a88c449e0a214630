// Metrics, as data for the page's scripts.
#pragma once

#include <nlohmann/json.hpp>

#include "model/record.hpp"
#include "model/search.hpp"

namespace warpsweep::html {

using Json = nlohmann::json;

// The name, label, unit and better direction of each of the runner's metrics.
Json metric_descriptions();
// Those of a case's metrics that the page can show.
Json shown_metrics(const Outcome& outcome, const Objective& objective);
// Keeps a whole number exact, and rounds any other number to six figures, which keeps the page small.
Json short_number(double value);

}  // namespace warpsweep::html
