#include "schedule/search_results.hpp"

namespace warpsweep {

SearchResults::SearchResults(const Run& run, const PendingCases& retries)
    : objective_(run.manifest().objective()), reader_(run, run.records_folder()) {
  for (const PendingCase& retry : retries) retries_[retry.id] = retry.attempt;
  read_new();
}

void SearchResults::add(const Record& record) {
  Result& result = results_[record.which.id];
  const AttemptStatus status{record.attempt, record.outcome.status};
  if (status <= result.status) return;
  // A yardstick computes a different answer, so it gets no score for the search to aim at.
  result = {status, record.role == Role::yardstick ? std::nullopt : objective_.score_of(record.outcome),
            &*models_.insert(record.device.name).first};
}

void SearchResults::read_new() {
  reader_.read_new([&](const Record& record, RecordPlace /*place*/) { add(record); });
}

bool SearchResults::has(uint64_t id) const {
  const auto found = results_.find(id);
  return found != results_.end() && found->second.status.attempt >= attempt_wanted(id);
}

int64_t SearchResults::attempt_wanted(uint64_t id) const {
  const auto found = retries_.find(id);
  return found != retries_.end() ? found->second : 1;
}

Scores SearchResults::scores(const SearchState& state, size_t count) const {
  Scores all;
  for (size_t i = 0; i < count; ++i) all.push_back(results_.at(state.proposals[i].which.id).score);
  return all;
}

const std::string* SearchResults::model_of(uint64_t id) const {
  const auto found = results_.find(id);
  return found != results_.end() ? found->second.model : nullptr;
}

}  // namespace warpsweep
