// What a search knows of its run's records, whichever process wrote them.
#pragma once

#include "search/proposer.hpp"
#include "store/pending.hpp"

namespace warpsweep {

// The status, score and GPU model of each finished case, by the case's id. The run must outlive this object.
class SearchResults {
 public:
  // A case in `retries` counts as having no result until it has a record of the attempt that `retries` asks for.
  SearchResults(const Run& run, const PendingCases& retries);

  void add(const Record& record);
  // Reads the records that other processes have written since the last read.
  void read_new();

  [[nodiscard]] bool has(uint64_t id) const;
  [[nodiscard]] int64_t attempt_wanted(uint64_t id) const;
  // The scores of the state's first `count` proposals, each of which must have a result.
  [[nodiscard]] Scores scores(const SearchState& state, size_t count) const;
  // The name of the device that the case ran on. Null if the case has not run.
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
