// Compares an earlier run with a later run, case by case or winner by winner, for `warpsweep compare`.
#pragma once

#include "results/results.hpp"

namespace warpsweep {

// The default thresholds, below which a change does not count: for stored times, and for `compare --live`.
constexpr double usual_threshold = 0.03;
constexpr double usual_live_threshold = 0.01;

// From worst to best. A case that was `ok` and now is not has broken, and the reverse has been mended. Times
// that were taken on a shared GPU are left unjudged.
enum class Change { broken, slower, unjudged, same, faster, mended };

// A case of the earlier run, its counterpart in the later run, and what changed between them.
struct Match {
  const Summary* before = nullptr;
  const Summary* after = nullptr;
  std::optional<double> time_before{}, time_after{};
  std::optional<Estimate> ratio{};  // The later time over the earlier. Empty if they cannot be compared.
  Change change = Change::same;
  std::string remark{};                 // If not empty, it is shown in place of the later record's message.
  size_t earlier_run = 0;               // Which of the earlier runs `before` is from.
  bool is_by_looser_tolerance = false;  // The later case is `ok`, and would not be under the earlier case's tolerance.
};

// The order of listing: the worst change first, then the highest ratio, then the later run's plan order.
bool is_listed_before(const Match& first, const Match& second);

// All that was found by comparing two runs, from which each output format is written. It shares ownership of both
// runs' records, so it may outlive their Results.
struct RunComparison {
  double threshold = 0;
  Objective objective{};  // If this is not the time, a Match's "times" hold its metric, and `slower` means worse.
  bool is_of_winners = false, is_live = false;
  std::vector<Results> earlier_runs;  // Every Summary pointer here points into their records, or into `after`.
  std::shared_ptr<const RecordIndex> after;
  std::deque<Match> matches;  // In the order of is_listed_before().
  std::vector<const Summary*> only_before, only_after;
  // The earlier run's cases whose counterparts the later run planned and has not finished.
  std::vector<const Summary*> unfinished;

  [[nodiscard]] bool has_regression() const {
    return !unfinished.empty() || (!matches.empty() && matches.front().change <= Change::slower);
  }
  void sort_matches();
};

// A ratio is slower or faster only if it is past the threshold and its interval excludes 1.
Change change_of(const Estimate& ratio, double threshold);

// Takes back the verdict on a match's times. `when` ends "another process was using the GPU ...".
void leave_unjudged(Match& match, std::string_view when);

// Both functions below throw a UserError if the runs cannot be compared.

// Cases match by their fields. A parameter or knob that one run lacks counts as having the other run's default.
RunComparison compare_runs(const Results& before, const Results& after, double threshold);
// Each problem's winner in one run against its winner in the other, whatever their variants and knobs.
// With a `variant`, the winners are that variant's best cases.
RunComparison compare_winners(const Results& before, const Results& after, double threshold,
                              const std::string& variant = "");

// Joins the comparisons of several earlier runs with one later run, so that each case stands against its best result in
// any of them. What the later run lacks is judged by the last of the earlier runs.
RunComparison against_best_of(std::vector<RunComparison> comparisons);

}  // namespace warpsweep
