#include "workflow/sweeping.hpp"

#include "schedule/list_scheduler.hpp"
#include "schedule/search_scheduler.hpp"
#include "workflow/crowning.hpp"
#include "workflow/one_program.hpp"

namespace warpsweep {

WorkDone work_through(const Run& run, const PendingCases& pending, Shard shard, const Devices& devices,
                      Workers& workers, const Watcher& watcher) {
  std::optional<SearchScheduler> searcher;
  SearchScheduler::LeaderAudit audit;
  if (run.manifest().measure.audit != AuditScope::none)
    audit = [&](const std::unordered_set<uint64_t>& cases) { return audit_leaders(run, cases, devices, workers); };
  if (const std::optional<Search>& search = run.manifest().search)
    searcher.emplace(run, *search, shard, pending, audit);
  if (searcher ? searcher->is_done() : pending.empty()) {
    notice("no case is left to run");
    return {};
  }
  if (workers.empty()) start_workers(devices, workers);
  const auto work = [&](Scheduler& scheduler) {
    const uint64_t finished = supervise(run, scheduler, workers, watcher(run, scheduler, workers));
    if (const std::string changes = changed_build_conditions(run); !changes.empty())
      throw UserError(changes +
                      "\nThat happened during the sweep, so its cases may be of both programs: start a new run.");
    return WorkDone{finished, scheduler.is_done()};
  };
  if (searcher) {
    searcher->set_workers(models_of(workers));
    return work(*searcher);
  }
  ListScheduler scheduler(run, pending, models_of(workers));
  return work(scheduler);
}

PendingCases cases_of_shard(const Run& run, const Shard& shard) {
  PendingCases all;
  run.for_each_case([&](const Case& which, uint64_t position) {
    if (run.manifest().search || shard.holds(position, run.manifest().case_count)) all.push_back({position, which.id});
  });
  return all;
}

Tally tally_of_shard(const Run& run, const PendingCases& pending) {
  const AttemptStatuses statuses = statuses_of(run, pending);
  Tally tally;
  for (const PendingCase& item : pending) tally.add(statuses.at(item.id).status);
  return tally;
}

}  // namespace warpsweep
