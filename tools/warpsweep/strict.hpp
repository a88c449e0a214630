// The option --strict: what has not been shown counts as a failure.
#pragma once

#include "command.hpp"
#include "results/comparison.hpp"

namespace warpsweep::cli {

Option strict_option();

// Each gives the reasons why --strict fails it. One shard can be judged only by its manifest.
std::vector<std::string> doubts_about(const Manifest& manifest, const std::string& run);
std::vector<std::string> doubts_about(const Results& results);
std::vector<std::string> doubts_about(const Results& before, const Results& after, const RunComparison& comparison);

// With --strict and any doubts, names them and gives a status of 1. Otherwise `status` stands.
int strict_status(const Arguments& arguments, int status, const std::vector<std::string>& doubts);

}  // namespace warpsweep::cli
