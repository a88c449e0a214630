// Two runs, case by case.
#pragma once

#include <ostream>

#include "report/results.hpp"

namespace warpsweep {

// From worst to best. A case that was `ok` and now is not has broken, and the reverse has been mended.
enum class Change { broken, slower, same, faster, mended };

struct Match {
  const Record* before = nullptr;
  const Record* after = nullptr;
  double ratio = 1;  // Of the later time to the earlier, or 1 if either is absent.
  Change change = Change::same;
};

struct RunComparison {
  std::vector<Match> matches;  // The worst first.
  std::vector<const Record*> only_before, only_after;
  std::vector<const Record*>
      unfinished;  // The earlier run's, of cases that the later one planned and has no record of.

  [[nodiscard]] bool has_regression() const {
    return !unfinished.empty() || (!matches.empty() && matches.front().change <= Change::slower);
  }
};

// Cases match by their fields, where a parameter or knob that one run lacks has the other's default. A case is slower
// or faster only past the threshold, and with the intervals apart. Throws a UserError if the runs cannot be compared.
RunComparison compare_runs(const Results& before, const Results& after, double threshold);

void write_comparison(std::ostream& out, const RunComparison& comparison, double threshold);

}  // namespace warpsweep
