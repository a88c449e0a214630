// The option --strict, under which an unjudged claim, a missing case, an emulator's note, an avoidable gap in an audit
// or a fall back to the emulator is a failure.
#pragma once

#include "command.hpp"
#include "results/comparison.hpp"

namespace warpsweep::cli {

Option strict_option();

// The reasons why --strict would fail a shard, a run or a comparison. A shard can be judged only by the run's manifest.
std::vector<std::string> doubts_about(const Manifest& manifest, const std::string& run);
std::vector<std::string> doubts_about(const Results& results);
std::vector<std::string> doubts_about(const Results& before, const Results& after, const RunComparison& comparison);

// With --strict and any doubts, prints the doubts and returns 1. Otherwise returns `status`.
int strict_status(const Arguments& arguments, int status, const std::vector<std::string>& doubts);

}  // namespace warpsweep::cli
