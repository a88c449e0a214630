// What a search knows of its run's records, whichever process wrote them.
#pragma once

#include "search/proposer.hpp"
#include "store/pending.hpp"

namespace warpsweep {

// The run must outlive it.
class SearchResults {
 public:
  // The cases of `retries` have no result until they have a record of that attempt.
  SearchResults(const Run& run, const PendingCases& retries);

  void add(const Record& record);
  // Takes in what other processes have written since it last looked.
  void read_new();

  [[nodiscard]] bool has(uint64_t id) const;
  [[nodiscard]] int64_t attempt_wanted(uint64_t id) const;
  // Of the state's first proposals, each of which must have a result.
  [[nodiscard]] Scores scores(const SearchState& state, size_t count) const;
  // The name of the device that the case ran on. Null if it has not run.
  [[nodiscard]] const std::string* model_of(uint64_t id) const;

 private:
  struct Result {
    AttemptStatus status;
    std::optional<double> score;
    const std::string* model = nullptr;
  };

  Objective objective_;
  RecordReader reader_;
  std::unordered_map<uint64_t, Result> results_;
  std::unordered_map<uint64_t, int64_t> retries_;
  std::unordered_set<std::string> models_;
};

}  // namespace warpsweep
