#include "audit/trial_runner.hpp"

#include <utility>

#include "system/signals.hpp"

namespace warpsweep {

double TrialRunner::wait_briefly(std::vector<Channel*> channels) {
  emulations.advance(0);
  std::ranges::copy(builds.channels(), std::back_inserter(channels));
  std::ranges::copy(emulations.channels(), std::back_inserter(channels));
  if (!channels.empty()) Channel::any_ready(channels, tick_interval);
  stop_if_asked();
  const double seconds = seconds_of_tick(since_wait_);
  builds.collect();
  emulations.advance(seconds);
  return seconds;
}

Reply TrialRunner::reply_to(Worker& worker, const Case& which, const Trial& trial,
                            const std::vector<std::string>& cubins) {
  worker.begin_trial(run, which, trial, cubins);
  while (true) {
    if (std::optional<Reply> reply = worker.poll(wait_briefly({&worker.channel()}))) return *std::move(reply);
  }
}

void TrialRunner::wait_until(const std::function<bool()>& is_done) {
  for (emulations.advance(0); !is_done();) wait_briefly({});
}

bool shows_fault(const Reply& reply) {
  const Outcome& outcome = reply.outcome;
  return (outcome.status == Status::wrong || outcome.status == Status::failed) && !reply.from_setup &&
         outcome.cause != EndCause::out_of_memory;
}

}  // namespace warpsweep
