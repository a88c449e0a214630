// What changed between two runs, as data for changes.js.
#pragma once

#include "report/html/metric_data.hpp"
#include "results/results.hpp"

namespace warpsweep::html {

// The findings of `compare` (`cases`) and of `compare --best` (`winners`). Either may hold only a `refusal`: the error
// that the command would give.
Json changes_between(const Results& before, const Results& after);

}  // namespace warpsweep::html
