// Which cases of a problem to try next.
//
// A batch is proposed while the last few are still being built and timed. It never reads their results, even if they
// are in already. So it depends only on the seed and on the earlier results, and not on who ran what, or when.
#pragma once

#include <unordered_set>

#include "search/problem_space.hpp"
#include "search/shortlist.hpp"

namespace warpsweep {

// For each of a problem's first proposals, its score if it has one.
using Scores = std::vector<std::optional<double>>;

// The next batch may read the results of so many of the proposals so far, and must wait for them.
size_t results_needed(const Search& search, size_t proposed);

// The search space must outlive it.
class Proposer {
 public:
  // What a finished search of the problem's teacher found.
  struct Lessons {
    SearchState state;
    Scores scores;
  };

  Proposer(const SearchSpace& space, size_t problem, Search search, uint64_t seed, Lessons lessons = {});

  // `scores` has just the `results_needed`. The batch has at most `most` cases, unless it is the first, which always
  // has one for each variant.
  Batch propose(const SearchState& state, const Scores& scores, size_t most = SIZE_MAX);

 private:
  // A batch in the making.
  struct Draft {
    Batch batch;
    size_t wanted = 0;
    Random random;
    std::unordered_set<uint64_t> cases{}, configurations{};  // Hashes of all that have been proposed.

    [[nodiscard]] bool is_full() const { return batch.proposals.size() >= wanted; }
  };

  void add_if_new(Draft& draft, const Configuration& configuration);
  void add_first_cases(Draft& draft);
  void add_from_model(Draft& draft, const Observations& own, const std::vector<Configuration>& pending);
  void add_at_random(Draft& draft);

  ProblemSpace space_;
  Features features_;
  Search search_;
  uint64_t seed_;
  Lessons lessons_;
};

}  // namespace warpsweep
