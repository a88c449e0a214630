// Two runs, case by case.
#pragma once

#include "results/results.hpp"

namespace warpsweep {

// The least change that counts, unless the user names another: between stored runs, and when they are timed in turns.
constexpr double usual_threshold = 0.03;
constexpr double usual_live_threshold = 0.01;

// From worst to best. A case that was `ok` and now is not has broken, and the reverse has been mended.
enum class Change { broken, slower, same, faster, mended };

struct Match {
  const Summary* before = nullptr;
  const Summary* after = nullptr;
  std::optional<double> time_before{}, time_after{};
  std::optional<Estimate> ratio{};  // Of the later time to the earlier, if they can be compared.
  Change change = Change::same;
  std::string remark{};  // In place of the later record's message.
};

// The worst first, and then in the later run's order.
bool is_listed_before(const Match& first, const Match& second);

struct RunComparison {
  double threshold = 0;
  Objective objective{};  // Where it is not the time, a match's "times" are its values, and "slower" is worse.
  bool is_of_winners = false, is_live = false;
  std::shared_ptr<const RecordIndex> before, after;  // All else points into these.
  std::deque<Match> matches;                         // The worst first.
  std::vector<const Summary*> only_before, only_after;
  // The earlier run's, of cases that the later one planned and has no record of.
  std::vector<const Summary*> unfinished;

  [[nodiscard]] bool has_regression() const {
    return !unfinished.empty() || (!matches.empty() && matches.front().change <= Change::slower);
  }
  void sort_matches();
};

// Slower or faster only past the threshold, and where the interval leaves no doubt of the direction.
Change change_of(const Estimate& ratio, double threshold);

// Both throw a UserError if the runs cannot be compared.

// Cases match by their fields, where a parameter or knob that one run lacks has the other's default.
RunComparison compare_runs(const Results& before, const Results& after, double threshold);
// Each problem's winner in one run against its winner in the other, whatever their variants and knobs.
RunComparison compare_winners(const Results& before, const Results& after, double threshold);

}  // namespace warpsweep
