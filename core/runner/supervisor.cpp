#include "runner/supervisor.hpp"

#include "model/text.hpp"
#include "store/records.hpp"
#include "system/host.hpp"
#include "system/signals.hpp"

namespace warpsweep {
namespace {

Record blank_record(const Run& run, const Case& which, int64_t attempt) {
  const auto [plugin, benchmark] = run.offer_for(*which.problem);
  const Variant* variant = find_named(benchmark->variants, which.variant);
  return {.which = which,
          .task = benchmark->task,
          .role = variant != nullptr ? variant->role : Role::contender,
          .attempt = attempt,
          .plugin_name = plugin->name,
          .plugin_hash = plugin->hash,
          .host = host_name(),
          .job = slurm_job()};
}

}  // namespace

void supervise(const Run& run, const Selection& selection, const std::function<Worker&()>& worker,
               const Observer& observer) {
  const Standings standings = read_standings(run);
  const auto for_each_pending = [&](const auto& visit) {
    run.for_each_case([&](const Case& which, uint64_t position) {
      if (!selection.shard.holds(position, run.manifest().case_count)) return;
      const auto earlier = standings.find(which.id);
      if (earlier == standings.end()) return visit(which, 1);
      if (contains(selection.retry, earlier->second.status)) visit(which, earlier->second.attempt + 1);
    });
  };
  uint64_t pending = 0;
  for_each_pending([&](const Case& /*which*/, int64_t /*attempt*/) { ++pending; });
  if (pending > 0) worker().device();
  observer.began(pending);

  const DeferredStop deferred;
  RecordWriter writer(run);
  std::optional<Record> failed_setup;
  for_each_pending([&](const Case& which, int64_t attempt) {
    stop_if_asked();
    const Task tick = [&] { observer.running(which); };
    tick();
    Record record = blank_record(run, which, attempt);
    if (failed_setup && *failed_setup->which.problem == *which.problem) {
      record.device = failed_setup->device;
      record.outcome = {.status = failed_setup->outcome.status, .message = failed_setup->outcome.message};
    } else {
      record.device = worker().device();
      Answer answer = worker().run(run, which, tick);
      record.outcome = std::move(answer.outcome);
      if (answer.from_setup) failed_setup = record;
    }
    record.at = utc_now();
    writer.append(record);
    observer.finished(record);
  });
  writer.finish();
}

}  // namespace warpsweep
