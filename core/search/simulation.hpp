// A search whose results come from a function, as tests and tools/bench-search need.
#pragma once

#include "search/proposer.hpp"

namespace warpsweep {

using ScoreFunction = std::function<std::optional<double>(const Proposal&)>;

// It proposes just what a run with those results would. It ends with its budget of cases, or when a score is `enough`.
Proposer::Lessons simulate_search(const SearchSpace& space, size_t problem, const Search& search, uint64_t seed,
                                  const ScoreFunction& score_of, Proposer::Lessons teachers = {},
                                  std::optional<double> enough = {});

}  // namespace warpsweep
