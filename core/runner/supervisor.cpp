#include "runner/supervisor.hpp"

#include <utility>

#include "model/text.hpp"
#include "runner/build_ahead.hpp"
#include "runner/dealer.hpp"
#include "system/host.hpp"
#include "system/signals.hpp"

namespace warpsweep {
namespace {

constexpr double grace_seconds = 30;

Record blank_record(const Run& run, const Case& which, int64_t attempt) {
  const auto [plugin, benchmark] = run.offer_for(*which.problem);
  const Variant* variant = find_named(benchmark->variants, which.variant);
  return {.which = which,
          .task = benchmark->task,
          .role = variant != nullptr ? variant->role : Role::contender,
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

class Supervisor {
 public:
  Supervisor(const Run& run, const Tickets& tickets, Workers& workers, const Observer& observer)
      : run_(&run),
        workers_(&workers),
        observer_(&observer),
        dealer_(run, tickets, names_of(devices_of(workers))),
        builds_(run, tickets, devices_of(workers)),
        writer_(run),
        seats_(workers.size()) {}

  uint64_t work() {
    std::optional<Stopwatch> since_warning;
    while (!since_warning || since_warning->seconds() < grace_seconds) {
      if (!since_warning && was_warned()) since_warning.emplace();
      std::vector<Channel*> busy;
      for (size_t i = 0; i < seats_.size(); ++i) {
        if (!since_warning) keep_busy(i);
        if (seats_[i].in_flight) busy.push_back(&(*workers_)[i].channel());
      }
      if (busy.empty() && (since_warning || std::ranges::none_of(seats_, &Seat::is_waiting))) break;
      if (!since_warning && std::ranges::none_of(seats_, &Seat::needs_idle_host)) builds_.look_ahead(finished_);
      std::ranges::copy(builds_.channels(), std::back_inserter(busy));
      const double seconds = wait_for(busy);
      builds_.collect();
      for (size_t i = 0; i < seats_.size(); ++i) collect(i, seconds);
    }
    writer_.finish();
    return finished_;
  }

 private:
  struct Seat {
    std::optional<Record> waiting;  // For its builds.
    std::optional<Record> in_flight;
    std::optional<Record> failed_setup;
    bool needs_idle_host = false;  // Its case is built, and is timed with the host's work, which compilers would slow.

    [[nodiscard]] bool is_waiting() const { return waiting.has_value(); }
  };

  // A long gap was spent stopped by Ctrl-Z or `scontrol suspend`, and does not count against a case.
  double wait_for(const std::vector<Channel*>& channels) {
    Channel::any_ready(channels, tick_interval);
    return std::min(std::exchange(since_wait_, {}).seconds(), 2 * std::chrono::duration<double>(tick_interval).count());
  }

  void keep_busy(size_t worker) {
    Seat& seat = seats_[worker];
    while (!seat.in_flight) {
      stop_if_asked();
      if (!seat.waiting) {
        const std::optional<Dealer::Deal> deal = dealer_.next(worker);
        if (!deal) return;
        seat.waiting = blank_record(*run_, deal->which, deal->attempt);
      }
      const Case which = seat.waiting->which;
      std::optional<Outcome> outcome = outcome_before_running(worker, which);
      if (!outcome) return show(which);
      seat.in_flight = std::exchange(seat.waiting, std::nullopt);
      if (outcome->status == Status::ok) {
        (*workers_)[worker].begin(*run_, which);
      } else {
        store(worker, *std::move(outcome));
      }
    }
    show(seat.in_flight->which);
  }

  // Empty while it must wait, and ok if it can run.
  std::optional<Outcome> outcome_before_running(size_t worker, const Case& which) {
    Seat& seat = seats_[worker];
    if (seat.failed_setup && *seat.failed_setup->which.problem == *which.problem)
      return Outcome{.status = seat.failed_setup->outcome.status, .message = seat.failed_setup->outcome.message};
    std::optional<Outcome> outcome = builds_.readiness(which, (*workers_)[worker].device());
    if (!outcome || outcome->status != Status::ok) return outcome;
    const Variant* variant = find_named(run_->offer_for(*which.problem).benchmark->variants, which.variant);
    seat.needs_idle_host = variant != nullptr && variant->waits_on_host;
    return seat.needs_idle_host && builds_.running() > 0 ? std::nullopt : outcome;
  }

  void show(const Case& which) {
    observer_->building(builds_.running(), builds_.compiled());
    observer_->running(which);
  }

  void collect(size_t worker, double seconds) {
    if (!seats_[worker].in_flight) return;
    std::optional<Answer> answer = (*workers_)[worker].poll(seconds);
    if (!answer) return;
    Record record = store(worker, std::move(answer->outcome));
    // A plugin that is swept over macros has a set-up of its own for each of their values.
    const auto [plugin, benchmark] = run_->offer_for(*record.which.problem);
    if (answer->from_setup && (plugin->is_described || benchmark->macros.empty()))
      seats_[worker].failed_setup = std::move(record);
  }

  Record store(size_t worker, Outcome outcome) {
    Record record = *std::exchange(seats_[worker].in_flight, std::nullopt);
    seats_[worker].needs_idle_host = false;
    record.outcome = std::move(outcome);
    record.device = (*workers_)[worker].device();
    record.at = utc_now();
    writer_.append(record);
    ++finished_;
    observer_->finished(record);
    return record;
  }

  const Run* run_;
  Workers* workers_;
  const Observer* observer_;
  Dealer dealer_;
  BuildAhead builds_;
  RecordWriter writer_;
  std::vector<Seat> seats_;
  Stopwatch since_wait_;
  uint64_t finished_ = 0;
};

}  // namespace

uint64_t supervise(const Run& run, const Tickets& tickets, Workers& workers, const Observer& observer) {
  const DeferredStop deferred;
  return Supervisor(run, tickets, workers, observer).work();
}

}  // namespace warpsweep
