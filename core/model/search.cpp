#include "model/search.hpp"

#include <algorithm>
#include <utility>

namespace warpsweep {

std::optional<double> Objective::score_of(const Outcome& outcome) const {
  const std::optional<double> value = outcome.metric(metric);
  return value && outcome.status == Status::ok ? std::optional(value_of(*value)) : std::nullopt;
}

bool Objective::favours_speed() const {
  const MetricInfo* info = find_runner_metric(metric);
  return is_time() || (maximizes && info != nullptr && info->is_rate);
}

SpaceSize& SpaceSize::operator+=(const SpaceSize& other) {
  combinations += other.combinations;
  legal += other.legal;
  is_estimate |= other.is_estimate;
  return *this;
}

void SearchState::add(Batch batch) {
  std::ranges::move(std::exchange(batch.proposals, {}), std::back_inserter(proposals));
  last = std::move(batch);
  ++batches;
}

bool SearchState::is_closed(const Search& search) const {
  return last.is_exhausted || (search.cases > 0 && proposals.size() >= search.cases) ||
         (search.seconds > 0 && last.spent_budget >= search.seconds);
}

uint64_t SearchState::planned_cases(const Search& search) const {
  if (is_closed(search) || search.seconds > 0) return proposals.size();
  const bool is_smaller = batches > 0 && !last.size.is_estimate && last.size.legal < static_cast<double>(search.cases);
  return std::max<uint64_t>(proposals.size(), is_smaller ? static_cast<uint64_t>(last.size.legal) : search.cases);
}

}  // namespace warpsweep
