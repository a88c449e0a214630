// The scheduler of a search, which gives the workers the proposed cases, and has more proposed as results come in.
//
// Several processes may share a search, with none in charge. Each follows the others' records, works out the same next
// batch, and locks a case before running it. So any process can stop at any time, and the rest finish the search.
#pragma once

#include <set>
#include <unordered_set>

#include "plan/plan.hpp"
#include "schedule/problem_search.hpp"
#include "schedule/scheduler.hpp"
#include "store/case_locks.hpp"

namespace warpsweep {

// Keeps a ProblemSearch for each problem in progress, and assigns each worker a problem. The run must outlive this.
class SearchScheduler : public Scheduler {
 public:
  // Audits the leaders among these cases, on the idle workers. Returns whether any was convicted.
  using LeaderAudit = std::function<bool(const std::unordered_set<uint64_t>& cases)>;

  // `shard` says which of how many processes this is. `pending` includes any cases that are to be tried again.
  SearchScheduler(const Run& run, Search search, Shard shard, const PendingCases& pending, LeaderAudit audit = {});

  // Takes each worker's device name. Must be called before any other function but `is_done`.
  void set_workers(std::vector<std::string> models);

  std::optional<ScheduledCase> next(size_t worker, const IsBuilt& is_built) override;
  std::optional<Case> upcoming() override;
  void observe(const Record& record) override;
  bool prepare() override;
  [[nodiscard]] bool wants_pause() const override;
  void take_pause() override;
  [[nodiscard]] bool is_done() const override { return unfinished_.empty(); }
  [[nodiscard]] std::optional<uint64_t> cases_left() const override;

 private:
  struct ActiveProblem {
    ProblemSearch search;
    std::set<size_t> started{}, announced{};     // The proposals given out by `next`, and by `upcoming`.
    std::map<size_t, Stopwatch> locked_since{};  // The proposals that another process has locked.
    std::string model{};                         // The GPU model that this process runs the problem on.
    // The share of the budget at which the leaders are next audited, so that the rest is not spent around a faulty one.
    double audit_at = 0.4;

    [[nodiscard]] bool is_audit_due() const { return !search.is_closed() && search.spent_share() >= audit_at; }
  };

  std::vector<size_t> unstarted_in(ActiveProblem& problem) const;
  bool may_run_on(const ActiveProblem& problem, size_t worker) const;
  bool has_work_for(size_t problem, size_t worker);
  void assign_problem(size_t worker);
  bool take(size_t problem, size_t position);

  const Run* run_;
  Search search_;
  Shard shard_;
  SearchSpace space_;
  SearchResults results_;
  LeaderAudit audit_;
  std::optional<CaseLocks> locks_;  // Only if several processes share the search.
  Stopwatch since_others_were_read_;

  std::map<size_t, uint64_t> unfinished_;  // Problems, each with the number of cases that it has left.
  std::map<size_t, ActiveProblem> active_;
  std::vector<std::string> models_;
  std::vector<std::optional<size_t>> assigned_;  // Each worker's problem.
};

}  // namespace warpsweep
