#include "schedule/problem_search.hpp"

#include <fmt/format.h>

#include "store/batches.hpp"

namespace warpsweep {

ProblemSearch::ProblemSearch(const Run& run, const Search& search, const SearchSpace& space, size_t problem,
                             const SearchResults& results)
    : run_(&run), search_(&search), space_(&space), problem_(problem), results_(&results) {
  read_batches();
}

bool ProblemSearch::read_batches() {
  const size_t known = state_.proposals.size();
  if (!read_new_batches(*run_, problem_, state_)) return false;
  for (size_t i = known; i < state_.proposals.size(); ++i) {
    if (!space_->holds(state_.proposals[i].configuration))
      throw UserError(
          fmt::format("{} is damaged: it has a case outside the spec's space", run_->search_folder().string()));
  }
  since_last_batch_ = {};
  return true;
}

std::vector<size_t> ProblemSearch::unfinished() {
  std::vector<size_t> positions;
  for (size_t i = finished_in_a_row_; i < state_.proposals.size(); ++i) {
    if (!results_->has(state_.proposals[i].which.id)) positions.push_back(i);
  }
  finished_in_a_row_ = positions.empty() ? state_.proposals.size() : positions.front();
  return positions;
}

uint64_t ProblemSearch::cases_left() {
  return state_.planned_cases(*search_) - state_.proposals.size() + unfinished().size();
}

double ProblemSearch::spent_share() const {
  return std::max(search_->cases > 0 ? double(finished_in_a_row_) / double(search_->cases) : 0,
                  search_->seconds > 0 ? state_.last.seconds / search_->seconds : 0);
}

Proposer& ProblemSearch::proposer() {
  if (proposer_) return *proposer_;
  Proposer::Lessons lessons;
  if (const std::optional<size_t> teacher = space_->problems()[problem_].teacher) {
    lessons.state = ProblemSearch(*run_, *search_, *space_, *teacher, *results_).state();
    lessons.scores = results_->scores(lessons.state, lessons.state.proposals.size());
  }
  proposer_ =
      std::make_unique<Proposer>(*space_, problem_, *search_, run_->manifest().measure.seed, std::move(lessons));
  return *proposer_;
}

std::optional<Batch> ProblemSearch::next_batch() {
  const size_t proposed = state_.proposals.size();
  const size_t pending = unfinished().size();
  const size_t needed = results_needed(*search_, proposed);
  if (is_closed() || finished_in_a_row_ < needed) return {};

  const double spent = state_.last.seconds + since_last_batch_.seconds();
  double affordable = 1e9;
  if (search_->seconds > 0 && state_.batches > 0) {
    const auto finished = static_cast<double>(proposed - pending);
    affordable = std::min((search_->seconds - spent) * finished / spent - static_cast<double>(pending), affordable);
    // Early results may have waited for the device or a compiler, so the search ends only once no case is pending.
    if (affordable < 1 && pending > 0) return {};
    if (affordable < 0.5)
      return Batch{
          .size = state_.last.size, .model = state_.last.model, .seconds = spent, .spent_budget = search_->seconds};
  }
  Batch batch =
      proposer().propose(state_, results_->scores(state_, needed), static_cast<size_t>(std::max(affordable, 1.0)));
  batch.seconds = state_.last.seconds + since_last_batch_.seconds();
  return batch;
}

bool ProblemSearch::advance() {
  if (!is_closed() && read_batches()) return true;
  const std::optional<Batch> batch = next_batch();
  if (batch) store_batch(*run_, problem_, state_, *batch);
  return batch && read_batches();
}

}  // namespace warpsweep
