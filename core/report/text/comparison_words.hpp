// The words for a comparison, which its tables and the web page share.
#pragma once

#include "results/comparison.hpp"

namespace warpsweep {

// "slower", or "worse" where the objective is not the time.
const char* name_of(Change change, const Objective& objective);
// The size of a change in either direction, as a share of the old value. 0 if the match has no ratio.
double size_of_change(const Match* match);
// The old or the new case's value with its unit, or the case's status if it has no value.
std::string result_text(const Summary& summary, std::optional<double> value, const Objective& objective);

// In both functions, `after` is the match's later record.
std::string message_of(const Match& match, const Record& after);
std::string label_of(const Match& match, const Record& after, const RunComparison& comparison);

// A sentence for each pair of different GPU models that were compared, and one if a looser tolerance let cases pass.
std::vector<std::string> notes_on_runs(const RunComparison& comparison);
// The run's folder, and its commit if it has one: "nightly/41 (3fa9c2e1d0)".
std::string run_label(const Results& results);
// "case", or "problem" for a comparison of winners.
const char* noun_of(const RunComparison& comparison);
// "17 cases in both, at a threshold of 3%: 1 slower, 16 unchanged".
std::string summary_of(const RunComparison& comparison);

}  // namespace warpsweep
