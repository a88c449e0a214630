#include "workflow/playoffs.hpp"

#include <fmt/format.h>

#include "model/text.hpp"
#include "results/phrases.hpp"
#include "results/playoff.hpp"
#include "store/index.hpp"
#include "store/records.hpp"
#include "system/signals.hpp"

namespace warpsweep {
namespace {

// A sustained time is already a long run's, and each further turn would take as long again.
bool has_playoffs(const Run& run) {
  const Measure& measure = run.manifest().measure;
  return run.manifest().device_kind == DeviceKind::cuda && !measure.skips_playoff &&
         measure.timer != TimerKind::sustained;
}

// What playoffs have added to a run. After a finalist's fault, the other finalists need a new playoff.
enum class Stored { nothing, results, fault };

// Times a contest's finalists in turns, and stores the playoff's records, or the record of a finalist's fault.
class PlayoffHolder {
 public:
  explicit PlayoffHolder(const Run& run) : run_(&run), records_(run), playoffs_(run.playoffs_folder()) {}

  void hold(const Contest& contest, Worker& worker) {
    std::deque<Record> records;
    std::vector<const Record*> finalists;
    for (const Summary* finalist : choose_finalists(contest))
      finalists.push_back(&records.emplace_back(finalist->read()));
    const Measure& measure = run_->manifest().measure;
    if (2 * contest.best->time.median * static_cast<double>(finalists.size() * fewest_samples_for_interval) >
        measure.timeout)
      return give_up(contest, "it would take longer than measure.timeout");
    const std::vector<TurnTimes> times =
        take_turns(finalists, playoff_limits(measure),
                   [&](size_t i, const Turn& turn) { return worker.outcome_of(*run_, finalists[i]->which, turn); });
    for (size_t i = 0; i < times.size(); ++i) {
      if (times[i].last.status == Status::ok) continue;
      Record record = *finalists[i];
      record.outcome = times[i].last;
      record.playoff.reset();
      if (is_fault(record.outcome.status)) store(records_, record);
      return give_up(contest, outcome_line(record, variant_label(record.which)));
    }
    if (times.front().turns.size() < fewest_samples_for_interval)
      return give_up(contest, "it would take longer than measure.timeout");
    if (times.front().last.was_gpu_shared) return give_up(contest, shared_gpu_warning);
    for (const Record& record : decide_playoff(contest, finalists, times, worker.device())) store(playoffs_, record);
  }

  static void give_up(const Contest& contest, const std::string& why) {
    notice(printable(fmt::format("{} has no playoff: {}", problem_label(contest.problem()), why)));
  }

  Stored finish() {
    records_.finish();
    playoffs_.finish();
    return stored_;
  }

 private:
  void store(RecordWriter& writer, const Record& record) {
    writer.append(stamped(record));
    stored_ = std::max(stored_, record.playoff ? Stored::results : Stored::fault);
  }

  const Run* run_;
  RecordWriter records_, playoffs_;
  Stored stored_ = Stored::nothing;
};

Contests contests_in_need(const Run& run, const RecordIndex& records) {
  Contests contests = has_playoffs(run) ? rank(records, run.manifest()) : Contests{};
  std::erase_if(contests, [](const Contest& contest) { return choose_finalists(contest).empty(); });
  return contests;
}

void drop_split_contests(Contests& contests, const Run& run, const std::unordered_set<uint64_t>& shard) {
  if (contests.empty()) return;
  std::unordered_set<uint64_t> outside;
  run.for_each_case([&](const Case& which, uint64_t /*position*/) {
    if (!shard.contains(which.id))
      outside.insert(problem_hash(run.benchmark_for(*which.problem).benchmark->task, which.problem->params));
  });
  std::erase_if(contests, [&](const Contest& contest) { return outside.contains(contest.any_case().problem); });
}

Stored hold_each(const Run& run, Contests contests, const Devices& devices, Workers& workers) {
  if (contests.empty()) return Stored::nothing;
  // Start with the last problem, which a worker still has set up.
  std::ranges::reverse(contests);
  const DeferredStop deferred;
  const OutliveClosedPipes notices_may_go_unread;
  PlayoffHolder holder(run);
  try {
    if (workers.empty()) start_workers(devices, workers);
    for (Worker& worker : workers) worker.device();
    notice(fmt::format("timing the leaders of {} again, in turns", counted(contests.size(), "problem")));
    for (const Contest& contest : contests) {
      if (was_warned()) break;
      const auto worker = std::ranges::find(workers, contest.device(), [](Worker& one) { return one.device().name; });
      if (worker == workers.end()) PlayoffHolder::give_up(contest, "it ran on " + contest.device());
      if (worker != workers.end()) holder.hold(contest, *worker);
    }
  } catch (const UserError& error) {
    notice(fmt::format("no playoff can be held: {}", error.what()));
  }
  return holder.finish();
}

}  // namespace

std::shared_ptr<const RecordIndex> hold_playoffs(const Run& run, std::shared_ptr<const RecordIndex> records,
                                                 const std::unordered_set<uint64_t>* only, const Devices& devices,
                                                 Workers& workers) {
  for (Stored stored = Stored::fault; stored == Stored::fault;) {
    Contests contests = contests_in_need(run, *records);
    if (only != nullptr) drop_split_contests(contests, run, *only);
    stored = hold_each(run, std::move(contests), devices, workers);
    if (stored != Stored::nothing) records = read_index(run, only);
  }
  return records;
}

}  // namespace warpsweep
