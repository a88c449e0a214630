#include "worker/worker.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <charconv>
#include <cstdio>
#include <sstream>
#include <thread>
#include <utility>

#include "emulator/emulator_device.hpp"
#include "gpu/cuda_device.hpp"
#include "model/json.hpp"
#include "model/text.hpp"
#include "python/interpreter.hpp"
#include "system/files.hpp"
#include "system/host.hpp"
#include "system/signals.hpp"
#include "worker/case_runners.hpp"

namespace warpsweep {
namespace {

// The tags of messages to the child.
constexpr char open_run = 'r';
constexpr char open_run_with_counters = 'h';
constexpr char run_case = 'c';
constexpr char next_case_takes_turn = 't';
constexpr char next_case_drops_at = 'l';
constexpr char next_case_is_trial = 'a';
constexpr char next_case_has_cubin = 'b';
// The tags of messages from the child.
constexpr char process_id = 'p';  // Only a fork of Python sends this.
constexpr char device_ready = 'd';
constexpr char setup_began = 's';
constexpr char setup_ended = 'e';
constexpr char case_ended = 'o';
constexpr char case_is_doomed = 'f';  // The outcome that stands if the process dies or hangs before the case ends.
constexpr char needs_new_process = 'n';
constexpr char cannot_go_on = 'x';

constexpr double longest_device_start = 120;

// How the next case is to be run.
struct Preface {
  std::optional<Turn> turn;
  std::optional<Trial> trial;
  std::vector<std::string> cubins;
  double drop_time = HUGE_VAL;

  // Returns whether the message was a part of the preface.
  bool take(const Message& message) {
    const auto& [tag, body] = message;
    if (tag == next_case_takes_turn) turn = from_json_text<Turn>(body);
    if (tag == next_case_is_trial) trial = from_json_text<Trial>(body);
    if (tag == next_case_has_cubin) cubins.push_back(body);
    if (tag == next_case_drops_at) std::from_chars(body.data(), body.data() + body.size(), drop_time);
    return tag != run_case && tag != open_run && tag != open_run_with_counters;
  }
  Outcome run(CaseRunner& runner, const Case& which, Purpose purpose) const {
    return turn    ? runner.run(which, *turn)
           : trial ? runner.run(which, *trial, cubins)
                   : runner.run(which, purpose, drop_time);
  }
};

void discard_output() {
  const Descriptor nowhere(open("/dev/null", O_WRONLY | O_CLOEXEC));
  if (nowhere.get() < 0) return;
  for (const int stream : {STDOUT_FILENO, STDERR_FILENO}) dup2(nowhere.get(), stream);
}

// The child's main loop.
void serve_cases(Channel& supervisor, const DeviceChoice& choice) {
  std::unique_ptr<Device> device;
  std::optional<CaseRunners> runners;
  Preface preface;
  bool is_used = false;
  const Purpose purpose = choice.is_profiled ? Purpose::profile : Purpose::measure;
  try {
    device = open_device(choice);
    supervisor.send({device_ready, to_json_text(device->info())});
    if (Tracer* tracer = device->tracer()) {
      tracer->tell_of_failures([&](const CaseEnded& ended) {
        const Outcome outcome{.status = ended.status(), .message = ended.what(), .cause = ended.cause()};
        supervisor.send({case_is_doomed, to_json_text(outcome)});
      });
    }
    runners.emplace(*device, [&](bool began) { supervisor.send({began ? setup_began : setup_ended, ""}); });
    while (const std::optional<Message> request = supervisor.receive()) {
      if (preface.take(*request)) continue;
      if (request->tag != run_case) {
        runners->turn_to(request->body, request->tag == open_run_with_counters);
        continue;
      }
      const auto which = from_json_text<Case>(request->body);
      const bool was_used = std::exchange(is_used, true);
      if (was_used && (!runners->is_fit_for(which) || runners->has_slowed_graphs()))
        return supervisor.send({needs_new_process, ""});
      // What user code prints about the emulator's gaps would mean nothing in a GPU's run.
      if (preface.trial && preface.trial->is_emulated) discard_output();
      const Outcome outcome = std::exchange(preface, {}).run(runners->current(), which, purpose);
      // If graphs slowed during the case, time it again in a new process, where only the variant could be the cause.
      if (was_used && outcome.is_retimed() && runners->has_slowed_graphs())
        return supervisor.send({needs_new_process, ""});
      std::fflush(stdout);  // What the plugin printed; this process ends by being killed.
      supervisor.send({case_ended, to_hex(which.id) + to_json_text(outcome)});
    }
  } catch (const std::exception& error) {
    supervisor.send({cannot_go_on, error.what()});
  }
}

}  // namespace

double seconds_of_tick(Stopwatch& since_tick) {
  return std::min(std::exchange(since_tick, {}).seconds(), 2 * std::chrono::duration<double>(tick_interval).count());
}

Worker::Worker(DeviceChoice choice) : choice_(choice) { start(); }

void Worker::start() {
  has_greeted_ = false;
  cases_begun_ = 0;
  open_folder_.clear();
  waited_ = 0;
  if (libraries_.empty()) {
    child_.emplace([&](Channel& supervisor) { serve_cases(supervisor, choice_); });
    return;
  }
  child_.reset();
  const int timer = choice_.timer ? static_cast<int>(*choice_.timer) : -1;
  child_.emplace(
      fork_python_worker(libraries_, fmt::format("{} {} {} {} {:d}", getpid(), static_cast<int>(choice_.kind),
                                                 choice_.ordinal, timer, choice_.is_profiled)));
}

void serve_within_python(Channel supervisor, const std::string& argument) {
  int parent = 0, kind = 0, timer = 0;
  DeviceChoice choice;
  std::istringstream(argument) >> parent >> kind >> choice.ordinal >> timer >> choice.is_profiled;
  choice.kind = static_cast<DeviceKind>(kind);
  choice.timer = timer < 0 ? std::nullopt : std::optional(static_cast<TimerKind>(timer));
  live_as_child(parent, std::move(supervisor), [&](Channel& channel) {
    channel.send({process_id, std::to_string(getpid())});
    serve_cases(channel, choice);
  });
}

PythonLibraries python_libraries_of(const Run& run) {
  PythonLibraries libraries;
  for (const Plugin& plugin : run.manifest().plugins) {
    if (plugin.source) std::ranges::copy(plugin.source->python_libraries, std::back_inserter(libraries));
  }
  return libraries;
}

void Worker::host_in_python(const PythonLibraries& libraries) {
  if (libraries.empty() || !libraries_.empty()) return;
  libraries_ = libraries;
  start();
}

void Worker::take_greeting(const std::optional<Message>& message) {
  if (message && message->tag == process_id) return child_->adopt(std::stoi(message->body));
  if (!message) throw NoDevice("the process that was starting the device " + child_->stop().text);
  if (message->tag == cannot_go_on) throw NoDevice(message->body);
  device_ = from_json_text<DeviceInfo>(message->body);
  has_greeted_ = true;
}

std::optional<Reply> Worker::wait_briefly() {
  return poll(channel().ready(tick_interval) ? 0 : std::chrono::duration<double>(tick_interval).count());
}

const DeviceInfo& Worker::device() {
  while (!device_) wait_briefly();
  return *device_;
}

void Worker::begin(const Run& run, const Case& which, double drop_time, std::optional<Turn> turn) {
  preface_.clear();
  if (turn) preface_.push_back({next_case_takes_turn, to_json_text(*turn)});
  if (drop_time < HUGE_VAL) preface_.push_back({next_case_drops_at, fmt::to_string(drop_time)});
  // A profile takes about ten launches, and the one that counts instructions is many times slower.
  constexpr double profiling_allowance = 10;
  setup_timeout_ = timeout_ = run.manifest().measure.timeout * (choice_.is_profiled ? profiling_allowance : 1);
  send_first(run, which);
}

void Worker::begin_trial(const Run& run, const Case& which, const Trial& trial,
                         const std::vector<std::string>& cubins) {
  preface_ = {{next_case_is_trial, to_json_text(trial)}};
  for (const std::string& cubin : cubins) preface_.push_back({next_case_has_cubin, cubin});
  timeout_ = trial.seconds;
  setup_timeout_ = trial.is_emulated ? trial.seconds : run.manifest().measure.timeout;
  send_first(run, which);
}

void Worker::send_first(const Run& run, const Case& which) {
  host_in_python(python_libraries_of(run));
  // The path is absolute, since a plugin may change the current folder as it loads.
  opening_ = {run.manifest().measure.counters ? open_run_with_counters : open_run, canonical(run.folder()).string()};
  which_ = which;
  send_case();
}

Outcome Worker::outcome_of(const Run& run, const Case& which, std::optional<Turn> turn) {
  begin(run, which, HUGE_VAL, turn);
  while (true) {
    if (std::optional<Reply> reply = wait_briefly()) return std::move(reply->outcome);
  }
}

void Worker::send_case() {
  if (!child_) start();
  ++cases_begun_;
  if (std::exchange(open_folder_, opening_.body) != opening_.body) channel().send(opening_);
  for (const Message& message : preface_) channel().send(message);
  channel().send({run_case, to_json_text(which_)});
  waited_ = 0;
  is_setting_up_ = false;
  doom_.reset();
}

void Worker::send_case_to_new_process() {
  child_.reset();
  send_case();
}

std::optional<Reply> Worker::poll(double seconds) {
  stop_if_asked();
  waited_ += seconds;
  if (!channel().ready({})) {
    if (!has_greeted_ && waited_ > longest_device_start) throw NoDevice("the device did not start within two minutes");
    const double limit = is_setting_up_ ? setup_timeout_ : timeout_;
    if (!has_greeted_ || waited_ < limit) return {};
    return finish_with_child_lost({.status = Status::timeout,
                                   .message = fmt::format("still running after {:g} s, {}", limit,
                                                          limit < setup_timeout_ ? "far longer than it took before"
                                                                                 : "the limit in measure.timeout")});
  }
  waited_ = 0;
  const std::optional<Message> message = channel().receive();
  if (!has_greeted_) {
    take_greeting(message);
  } else if (!message) {
    const ProcessEnd end = child_->stop();
    // Slurm kills a job's processes one by one. Wait to see if the supervisor is next: the case then gets no record.
    if (end.was_killed) std::this_thread::sleep_for(std::chrono::seconds(1));
    stop_if_asked();
    return finish_with_child_lost({.status = Status::failed, .message = "the process " + end.text});
  } else if (message->tag == cannot_go_on) {
    child_.reset();
    throw UserError(message->body);
  } else if (message->tag == case_ended) {
    const std::string id = to_hex(which_.id);
    if (message->body.starts_with(id)) return finish(from_json_text<Outcome>(message->body.substr(id.size())));
    return finish({.status = Status::failed, .message = "the process answered for another case"});
  } else if (message->tag == case_is_doomed) {
    doom_ = from_json_text<Outcome>(message->body);
  } else if (message->tag == needs_new_process) {
    send_case_to_new_process();
  } else {
    is_setting_up_ = message->tag == setup_began;
  }
  return {};
}

std::optional<Reply> Worker::finish_with_child_lost(const Outcome& outcome) {
  child_.reset();
  return finish(doom_.value_or(outcome));
}

std::optional<Reply> Worker::finish(Outcome outcome) {
  // Earlier cases may have leaked the memory, or have left what makes a set-up trap.
  const bool may_be_anothers_fault =
      outcome.cause == EndCause::out_of_memory || (is_setting_up_ && outcome.cause == EndCause::stray_access);
  if (cases_begun_ > 1 && may_be_anothers_fault) {
    send_case_to_new_process();
    return {};
  }
  if (is_setting_up_) outcome.message = "in setup: " + outcome.message;
  // An illegal access poisons the context, and a hung kernel cannot be cancelled: only a new process recovers.
  if (outcome.status == Status::failed || outcome.status == Status::timeout) child_.reset();
  return Reply{std::move(outcome), is_setting_up_};
}

int count_gpus_in_child() {
  Child child([](Channel& parent) {
    try {
      parent.send({device_ready, std::to_string(count_gpus())});
    } catch (const std::exception& error) {
      parent.send({cannot_go_on, error.what()});
    }
  });
  const std::chrono::seconds patience(static_cast<int>(longest_device_start));
  const std::optional<Message> answer = child.channel().ready(patience) ? child.channel().receive() : std::nullopt;
  if (!answer || answer->tag == cannot_go_on) throw NoDevice(answer ? answer->body : "the GPUs could not be counted");
  return std::stoi(answer->body);
}

std::unique_ptr<Device> open_device(const DeviceChoice& choice) {
  const bool is_emulator = choice.kind == DeviceKind::emulator;
  std::unique_ptr<Device> device = is_emulator ? open_emulator() : open_cuda_device(choice);
  if (is_within_python()) call_python("start", is_emulator ? "null" : std::to_string(choice.ordinal));
  return device;
}

}  // namespace warpsweep
