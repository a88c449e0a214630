// The search of one problem of a run: the stored batches of proposed cases, and when the next batch is due.
#pragma once

#include "schedule/search_results.hpp"

namespace warpsweep {

// Connects a Proposer to the run folder, so that a search can be resumed and shared. The object's lifetime counts
// against the problem's time budget. The constructor's arguments must outlive the object.
class ProblemSearch {
 public:
  ProblemSearch(const Run& run, const Search& search, const SearchSpace& space, size_t problem,
                const SearchResults& results);

  // Reads the batches that other processes have stored, and stores the next batch if it is due. Returns whether there
  // are new batches. The search of the teacher, the earlier problem that this one learns from, must be finished.
  bool advance();

  [[nodiscard]] const SearchState& state() const { return state_; }
  // The positions of the proposals that have no result.
  [[nodiscard]] std::vector<size_t> unfinished();
  [[nodiscard]] bool is_closed() const { return state_.is_closed(*search_); }
  [[nodiscard]] bool is_finished() { return is_closed() && unfinished().empty(); }
  [[nodiscard]] uint64_t cases_left();
  // The share of the budget, in cases or in time, that has been spent.
  [[nodiscard]] double spent_share() const;

 private:
  bool read_batches();
  std::optional<Batch> next_batch();
  Proposer& proposer();

  const Run* run_;
  const Search* search_;
  const SearchSpace* space_;
  size_t problem_;
  const SearchResults* results_;
  SearchState state_;
  size_t finished_in_a_row_ = 0;  // How many proposals have results, from the first up to the first gap.
  std::unique_ptr<Proposer> proposer_;
  Stopwatch since_last_batch_;
};

}  // namespace warpsweep
