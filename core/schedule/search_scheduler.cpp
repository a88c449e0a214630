#include "schedule/search_scheduler.hpp"

#include <fmt/format.h>

#include "model/text.hpp"
#include "search/search_plan.hpp"

namespace warpsweep {
namespace {

constexpr double seconds_between_reads = 0.05;

// A process on a lost node may never release a case's lock. A live process ends a case within a few timeouts.
double longest_wait_for_lock(const Measure& measure) { return 4 * measure.timeout + 120; }

}  // namespace

SearchScheduler::SearchScheduler(const Run& run, Search search, Shard shard, const PendingCases& pending,
                                 LeaderAudit audit)
    : run_(&run),
      search_(std::move(search)),
      shard_(shard),
      space_(search_space_of(run.manifest(), search_)),
      results_(run, pending),
      audit_(std::move(audit)) {
  for (size_t problem = 0; problem < space_.problems().size(); ++problem) {
    ProblemSearch stored(run, search_, space_, problem, results_);
    if (!stored.is_finished()) unfinished_[problem] = stored.cases_left();
  }
  if (shard.count > 1 && !unfinished_.empty()) locks_.emplace(run, shard.index);
}

void SearchScheduler::set_workers(std::vector<std::string> models) {
  models_ = std::move(models);
  assigned_.resize(models_.size());
}

void SearchScheduler::observe(const Record& record) {
  results_.add(record);
  for (auto& [problem, active] : active_) unfinished_[problem] = active.search.cases_left();
}

std::optional<uint64_t> SearchScheduler::cases_left() const {
  if (search_.seconds > 0) return {};
  uint64_t left = 0;
  for (const auto& [problem, count] : unfinished_) left += count;
  return left;
}

// This process's share comes first, so that no two processes build the same cases until a share runs out.
std::vector<size_t> SearchScheduler::unstarted_in(ActiveProblem& problem) const {
  std::vector<size_t> positions = problem.search.unfinished();
  std::erase_if(positions, [&](size_t position) { return problem.started.contains(position); });
  std::stable_partition(positions.begin(), positions.end(),
                        [&](size_t position) { return position % shard_.count == shard_.index; });
  return positions;
}

// Times from two GPU models cannot be compared, so a problem stays on its first model, if a worker here has that model.
bool SearchScheduler::may_run_on(const ActiveProblem& problem, size_t worker) const {
  const std::vector<Proposal>& proposals = problem.search.state().proposals;
  const std::string* earlier = proposals.empty() ? nullptr : results_.model_of(proposals.front().which.id);
  const std::string& model = earlier != nullptr && contains(models_, *earlier) ? *earlier : problem.model;
  return model.empty() || model == models_[worker];
}

// Whether the problem has a case for the worker now, or may have once more results are in.
bool SearchScheduler::has_work_for(size_t problem, size_t worker) {
  const std::optional<size_t> teacher = space_.problems()[problem].teacher;
  if (!unfinished_.contains(problem) || (teacher && unfinished_.contains(*teacher))) return false;
  const auto found = active_.find(problem);
  if (found == active_.end()) return true;
  ActiveProblem& active = found->second;
  const auto is_free = [&](size_t position) { return !active.locked_since.contains(position); };
  return may_run_on(active, worker) &&
         (!active.search.is_closed() || std::ranges::any_of(unstarted_in(active), is_free));
}

// A worker stays with the problem whose inputs it has made. Workers spread over all problems that can be searched now.
void SearchScheduler::assign_problem(size_t worker) {
  std::optional<size_t>& assigned = assigned_[worker];
  if (assigned && has_work_for(*assigned, worker)) return;
  assigned.reset();
  std::vector<size_t> open;
  for (auto next = unfinished_.begin(); next != unfinished_.end() && open.size() < shard_.count * models_.size();
       ++next) {
    if (has_work_for(next->first, worker)) open.push_back(next->first);
  }
  if (open.empty()) return;
  std::rotate(open.begin(), open.begin() + static_cast<std::ptrdiff_t>(shard_.index * models_.size() % open.size()),
              open.end());
  const size_t chosen = std::ranges::min(open, {}, [&](size_t one) { return std::ranges::count(assigned_, one); });
  if (!active_.contains(chosen)) active_.emplace(chosen, ActiveProblem{{*run_, search_, space_, chosen, results_}});
  assigned = chosen;
}

bool SearchScheduler::prepare() {
  if (locks_ && since_others_were_read_.seconds() > seconds_between_reads) {
    results_.read_new();
    since_others_were_read_ = {};
  }
  const size_t problems_left = unfinished_.size();
  for (size_t worker = 0; worker < models_.size(); ++worker) assign_problem(worker);
  bool has_new_batch = false;
  for (auto& [problem, active] : active_) {
    has_new_batch |= active.search.advance();
    unfinished_[problem] = active.search.cases_left();
    if (active.search.is_finished()) unfinished_.erase(problem);
  }
  std::erase_if(active_, [&](const auto& entry) { return !unfinished_.contains(entry.first); });
  return has_new_batch || unfinished_.size() < problems_left;
}

bool SearchScheduler::wants_pause() const {
  return audit_ && std::ranges::any_of(active_, [](const auto& entry) { return entry.second.is_audit_due(); });
}

// Once a leader has been convicted, the next leaders are as likely to be faulty, so they are audited too.
void SearchScheduler::take_pause() {
  constexpr double share_between_audits = 0.15;
  for (auto& [problem, active] : active_) {
    if (!active.is_audit_due()) continue;
    std::unordered_set<uint64_t> cases;
    for (const Proposal& proposal : active.search.state().proposals) cases.insert(proposal.which.id);
    const double share = active.search.spent_share();
    active.audit_at = audit_(cases) ? share + share_between_audits : HUGE_VAL;
  }
  results_.read_new();
}

bool SearchScheduler::take(size_t problem, size_t position) {
  if (!locks_) return true;
  ActiveProblem& active = active_.at(problem);
  const Case& which = active.search.state().proposals[position].which;
  if (!locks_->take(problem, position)) {
    if (active.locked_since[position].seconds() < longest_wait_for_lock(run_->manifest().measure)) return false;
    notice(fmt::format("running case {}, which another process took long ago and has not finished", to_hex(which.id)));
  }
  results_.read_new();  // The lock's last holder may have finished the case, and then exited.
  return !results_.has(which.id);
}

// A worker with no problem of its own looks for cases that another process has let go of.
std::optional<ScheduledCase> SearchScheduler::next(size_t worker, const IsBuilt& is_built) {
  if (wants_pause()) return {};
  for (auto& [problem, active] : active_) {
    if (assigned_[worker].value_or(problem) != problem || !may_run_on(active, worker)) continue;
    for (const size_t position : unstarted_in(active)) {
      const Case& which = active.search.state().proposals[position].which;
      if (!is_built(which) || !take(problem, position)) continue;
      active.started.insert(position);
      active.model = models_[worker];
      return ScheduledCase{which, results_.attempt_wanted(which.id)};
    }
  }
  return {};
}

std::optional<Case> SearchScheduler::upcoming() {
  for (auto& [problem, active] : active_) {
    for (const size_t position : unstarted_in(active)) {
      if (active.announced.insert(position).second) return active.search.state().proposals[position].which;
    }
  }
  return {};
}

}  // namespace warpsweep
