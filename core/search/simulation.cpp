#include "search/simulation.hpp"

namespace warpsweep {

Proposer::Lessons simulate_search(const SearchSpace& space, size_t problem, const Search& search, uint64_t seed,
                                  const ScoreFunction& score_of, Proposer::Lessons teachers,
                                  std::optional<double> enough) {
  Proposer proposer(space, problem, search, seed, std::move(teachers));
  Proposer::Lessons found;
  auto& [state, scores] = found;
  for (bool has_enough = false; !has_enough && !state.is_closed(search);) {
    state.add(proposer.propose(state, {scores.data(), scores.data() + results_needed(search, scores.size())}));
    while (scores.size() < state.proposals.size()) {
      const std::optional<double> score = scores.emplace_back(score_of(state.proposals[scores.size()]));
      has_enough |= score && score <= enough;
    }
  }
  return found;
}

}  // namespace warpsweep
