#include "runner/supervisor.hpp"

#include <utility>

#include "model/text.hpp"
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

std::vector<std::string> models_of(Workers& workers) {
  std::vector<std::string> models;
  for (Worker& worker : workers) models.push_back(worker.device().name);
  return models;
}

class Supervisor {
 public:
  Supervisor(const Run& run, const Tickets& tickets, Workers& workers, const Observer& observer)
      : run_(&run),
        workers_(&workers),
        observer_(&observer),
        dealer_(run, tickets, models_of(workers)),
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
      if (busy.empty()) break;
      const double seconds = wait_for(busy);
      for (size_t i = 0; i < seats_.size(); ++i) collect(i, seconds);
    }
    writer_.finish();
    return finished_;
  }

 private:
  struct Seat {
    std::optional<Record> in_flight;
    std::optional<Record> failed_setup;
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
      const std::optional<Dealer::Deal> deal = dealer_.next(worker);
      if (!deal) return;
      seat.in_flight = blank_record(*run_, deal->which, deal->attempt);
      if (seat.failed_setup && *seat.failed_setup->which.problem == *deal->which.problem) {
        store(worker, {.status = seat.failed_setup->outcome.status, .message = seat.failed_setup->outcome.message});
      } else {
        (*workers_)[worker].begin(*run_, deal->which);
      }
    }
    observer_->running(seat.in_flight->which);
  }

  void collect(size_t worker, double seconds) {
    if (!seats_[worker].in_flight) return;
    std::optional<Answer> answer = (*workers_)[worker].poll(seconds);
    if (!answer) return;
    Record record = store(worker, std::move(answer->outcome));
    if (answer->from_setup) seats_[worker].failed_setup = std::move(record);
  }

  Record store(size_t worker, Outcome outcome) {
    Record record = *std::exchange(seats_[worker].in_flight, std::nullopt);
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
