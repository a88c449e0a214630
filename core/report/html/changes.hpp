// What changed between two runs, as data for changes.js.
#pragma once

#include "report/html/metric_data.hpp"
#include "results/results.hpp"

namespace warpsweep::html {

// What `compare` says of them, and what `compare --best` says. Either may be the `refusal` that it would give.
Json changes_between(const Results& before, const Results& after);

}  // namespace warpsweep::html
