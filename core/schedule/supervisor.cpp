#include "schedule/supervisor.hpp"

#include <utility>

#include "model/text.hpp"
#include "schedule/build_ahead.hpp"
#include "schedule/leaders.hpp"
#include "store/records.hpp"
#include "system/host.hpp"
#include "system/signals.hpp"

namespace warpsweep {
namespace {

constexpr double grace_seconds = 30;

Record blank_record(const Run& run, const Case& which, int64_t attempt) {
  const auto [plugin, benchmark] = run.benchmark_for(*which.problem);
  return {.which = which,
          .task = benchmark->task,
          .role = run.variant_of(which).role,
          .attempt = attempt,
          .plugin_name = plugin->name,
          .plugin_hash = plugin->hash,
          .method = method_text(run.manifest().measure),
          .host = host_name(),
          .job = slurm_job()};
}

std::vector<DeviceInfo> devices_of(Workers& workers) {
  std::vector<DeviceInfo> devices;
  for (Worker& worker : workers) devices.push_back(worker.device());
  return devices;
}

// The event loop of a run, on one thread: feeds idle workers, starts builds ahead, and stores each reply as a record.
class Supervisor {
 public:
  Supervisor(const Run& run, Scheduler& scheduler, Workers& workers, const Observer& observer)
      : run_(&run),
        workers_(&workers),
        observer_(&observer),
        scheduler_(&scheduler),
        builds_(run, devices_of(workers)),
        leaders_(run),
        writer_(run),
        slots_(workers.size()) {}

  uint64_t work() {
    std::optional<Stopwatch> since_warning;
    while (!since_warning || since_warning->seconds() < grace_seconds) {
      if (!since_warning && was_warned()) since_warning.emplace();
      if (!since_warning) pause_if_asked();
      std::vector<Channel*> busy;
      for (size_t i = 0; i < slots_.size(); ++i) {
        if (!since_warning) keep_busy(i);
        if (slots_[i].in_flight) busy.push_back(&(*workers_)[i].channel());
      }
      const bool has_news = !since_warning && scheduler_->prepare();
      if (busy.empty() && (since_warning || scheduler_->is_done())) break;
      if (!since_warning && std::ranges::none_of(slots_, &WorkerSlot::needs_idle_host)) builds_.look_ahead(*scheduler_);
      if (busy.empty() && !has_news) writer_.finish();  // Another process may be waiting for these records.
      std::ranges::copy(builds_.channels(), std::back_inserter(busy));
      Channel::any_ready(busy, has_news ? std::chrono::milliseconds(0) : tick_interval);
      const double seconds = seconds_of_tick(since_wait_);
      builds_.collect();
      for (size_t i = 0; i < slots_.size(); ++i) collect(i, seconds);
    }
    writer_.finish();
    return finished_;
  }

 private:
  struct WorkerSlot {
    std::optional<Record> waiting;  // The worker's next case, until its builds have ended.
    std::optional<Record> in_flight;
    std::optional<Record> failed_setup;  // The other cases of this record's problem get the same outcome, unrun.
    bool needs_idle_host = false;  // The case is built, and its time includes host work, which compilers would slow.
  };

  void pause_if_asked() {
    const auto is_busy = [](const WorkerSlot& slot) { return slot.in_flight.has_value(); };
    if (!scheduler_->wants_pause() || std::ranges::any_of(slots_, is_busy)) return;
    writer_.finish();
    scheduler_->take_pause();
    leaders_ = Leaders(*run_);
  }

  void keep_busy(size_t worker) {
    WorkerSlot& slot = slots_[worker];
    while (!slot.in_flight) {
      stop_if_asked();
      if (!slot.waiting) {
        const std::optional<ScheduledCase> next = scheduler_->next(worker, [&](const Case& which) {
          return builds_.readiness(which, (*workers_)[worker].device()).has_value();
        });
        if (!next) return;
        slot.waiting = blank_record(*run_, next->which, next->attempt);
        slot.waiting->device = (*workers_)[worker].device();
      }
      const Case which = slot.waiting->which;
      std::optional<Outcome> outcome = outcome_before_running(worker, which);
      if (!outcome) return show(*slot.waiting);
      slot.in_flight = std::exchange(slot.waiting, std::nullopt);
      if (outcome->status == Status::ok) {
        (*workers_)[worker].begin(*run_, which, leaders_.drop_time_for(*slot.in_flight));
      } else {
        store(worker, *std::move(outcome));
      }
    }
    show(*slot.in_flight);
  }

  // Empty while the case must wait, and ok if it can run. Any other outcome is stored without running the case.
  std::optional<Outcome> outcome_before_running(size_t worker, const Case& which) {
    WorkerSlot& slot = slots_[worker];
    if (slot.failed_setup && *slot.failed_setup->which.problem == *which.problem) {
      const Outcome& failed = slot.failed_setup->outcome;
      return Outcome{.status = failed.status, .message = failed.message, .cause = failed.cause};
    }
    std::optional<Outcome> outcome = builds_.readiness(which, (*workers_)[worker].device());
    if (!outcome || outcome->status != Status::ok) return outcome;
    slot.needs_idle_host = run_->variant_of(which).waits_on_host;
    return slot.needs_idle_host && builds_.running() > 0 ? std::nullopt : outcome;
  }

  void show(const Record& record) {
    observer_->building(builds_.running(), builds_.compiled());
    observer_->leading(leaders_.best_beside(record));
    observer_->running(record.which);
  }

  void collect(size_t worker, double seconds) {
    if (!slots_[worker].in_flight) return;
    std::optional<Reply> reply = (*workers_)[worker].poll(seconds);
    if (!reply) return;
    Record record = store(worker, std::move(reply->outcome));
    // A failed set-up stands for the whole problem, unless the plugin is swept over macros: each build has its own.
    const auto [plugin, benchmark] = run_->benchmark_for(*record.which.problem);
    if (reply->from_setup && (plugin->is_described || benchmark->macros.empty()))
      slots_[worker].failed_setup = std::move(record);
  }

  Record store(size_t worker, Outcome outcome) {
    Record record = std::exchange(slots_[worker].in_flight, std::nullopt).value();
    slots_[worker].needs_idle_host = false;
    record.outcome = std::move(outcome);
    record.device = (*workers_)[worker].device();
    record.at = utc_now();
    writer_.append(record);
    ++finished_;
    scheduler_->observe(record);
    leaders_.observe(record);
    observer_->leading(leaders_.best_beside(record));
    observer_->finished(record);
    return record;
  }

  const Run* run_;
  Workers* workers_;
  const Observer* observer_;
  Scheduler* scheduler_;
  BuildAhead builds_;
  Leaders leaders_;
  RecordWriter writer_;
  std::vector<WorkerSlot> slots_;
  Stopwatch since_wait_;
  uint64_t finished_ = 0;
};

}  // namespace

std::vector<std::string> models_of(Workers& workers) { return names_of(devices_of(workers)); }

uint64_t supervise(const Run& run, Scheduler& scheduler, Workers& workers, const Observer& observer) {
  const DeferredStop deferred;
  return Supervisor(run, scheduler, workers, observer).work();
}

}  // namespace warpsweep
