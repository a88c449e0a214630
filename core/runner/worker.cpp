#include "runner/worker.hpp"

#include <fmt/format.h>

#include <cstdio>

#include "model/json.hpp"
#include "runner/bench.hpp"
#include "system/host.hpp"
#include "system/signals.hpp"

namespace warpsweep {
namespace {

// To the child.
constexpr char open_run = 'r';
constexpr char run_case = 'c';
// From the child.
constexpr char device_ready = 'd';
constexpr char setup_began = 's';
constexpr char setup_ended = 'e';
constexpr char case_ended = 'o';
constexpr char cannot_go_on = 'x';
constexpr char gone = 0;

constexpr double longest_device_start = 120;
constexpr std::chrono::milliseconds tick_interval{100};

void serve_cases(Channel& supervisor, const DeviceChoice& choice) {
  std::unique_ptr<Device> device;
  std::optional<Bench> bench;
  try {
    device = open_device(choice);
    supervisor.send({device_ready, to_json_text(device->info())});
    while (const std::optional<Message> request = supervisor.receive()) {
      if (request->tag == open_run) {
        bench.emplace(*device, Run::open(request->body), [&](bool began) {
          supervisor.send({began ? setup_began : setup_ended, ""});
        });
        continue;
      }
      const Outcome outcome = bench->run(from_json_text<Case>(request->body), Purpose::measure);
      std::fflush(stdout);  // What the plugin printed; this process ends by being killed.
      supervisor.send({case_ended, to_json_text(outcome)});
    }
  } catch (const std::exception& error) {
    supervisor.send({cannot_go_on, error.what()});
  }
}

}  // namespace

Worker::Worker(DeviceChoice choice) : choice_(choice) { start(); }

void Worker::start() {
  device_.reset();
  open_run_.clear();
  child_.emplace([&](Channel& supervisor) { serve_cases(supervisor, choice_); });
}

std::optional<Message> Worker::await(double seconds, const Task& tick) {
  // Ticks are counted, not the clock: time spent stopped by Ctrl-Z or `scontrol suspend` is not the case's.
  const double each = std::chrono::duration<double>(tick_interval).count();
  for (uint64_t ticks = 0; static_cast<double>(ticks) * each < seconds; ++ticks) {
    const bool ready = child_->channel().ready(tick_interval);
    stop_if_asked();
    if (ready) return child_->channel().receive().value_or(Message{gone, ""});
    tick();
  }
  return {};
}

const DeviceInfo& Worker::device() {
  if (!child_) start();
  if (device_) return *device_;
  const std::optional<Message> greeting = await(longest_device_start, [] {});
  if (!greeting) throw NoDevice("the device did not start within two minutes");
  if (greeting->tag == gone) throw NoDevice("the process that was starting the device " + child_->stop());
  if (greeting->tag == cannot_go_on) throw NoDevice(greeting->body);
  return device_.emplace(from_json_text<DeviceInfo>(greeting->body));
}

Answer Worker::run(const Run& run, const Case& which, const Task& tick) {
  device();
  if (open_run_ != run.folder()) child_->channel().send({open_run, (open_run_ = run.folder()).string()});
  child_->channel().send({run_case, to_json_text(which)});

  const double timeout = run.manifest().measure.timeout;
  Answer answer;
  std::optional<Message> message = await(timeout, tick);
  for (; message && (message->tag == setup_began || message->tag == setup_ended); message = await(timeout, tick)) {
    answer.from_setup = message->tag == setup_began;
  }
  if (!message) {
    answer.outcome = {.status = Status::timeout,
                      .message = fmt::format("still running after {:g} s, the limit in measure.timeout", timeout)};
  } else if (message->tag == gone) {
    answer.outcome = {.status = Status::failed, .message = "the process " + child_->stop()};
  } else if (message->tag == cannot_go_on) {
    throw UserError(message->body);
  } else {
    answer.outcome = from_json_text<Outcome>(message->body);
  }
  if (answer.from_setup) answer.outcome.message = "in setup: " + answer.outcome.message;
  // An illegal access poisons the context, and a hung kernel cannot be cancelled: only a new process recovers.
  if (answer.outcome.status == Status::failed || answer.outcome.status == Status::timeout) child_.reset();
  return answer;
}

}  // namespace warpsweep
