// Running cases in a child process, so that a kernel that crashes or hangs costs only its own case.
#pragma once

#include <chrono>
#include <optional>

#include "device/device.hpp"
#include "model/turns.hpp"
#include "python/fork_server.hpp"
#include "store/run.hpp"
#include "system/child.hpp"
#include "system/host.hpp"

namespace warpsweep {

constexpr std::chrono::milliseconds tick_interval{100};
// Restarts the stopwatch, and returns its seconds, capped: a long gap was spent stopped by Ctrl-Z or `scontrol
// suspend`, and must not count towards a case's timeout.
double seconds_of_tick(Stopwatch& since_tick);

struct Reply {
  Outcome outcome;
  bool from_setup = false;  // The problem could not be set up, so its other cases would end the same way.
};

// The parent's handle on a child process that holds one device. The child starts in the constructor. It is replaced
// after a case fails or times out, and when earlier cases have leaked memory, slowed graphs or otherwise spoiled it.
// The functions throw NoDevice if the device cannot start, Interrupted on a stop signal, UserError if nothing can run.
class Worker {
 public:
  // The device starts in the background. With `choice.is_profiled`, the worker takes one case, and profiles it.
  explicit Worker(DeviceChoice choice);

  // From now on the child is a Python with these libraries, unless there are none. A run with Python calls this itself.
  // Returns at once, while the new child starts.
  void host_in_python(const PythonLibraries& libraries);

  // Waits for the device's first start.
  const DeviceInfo& device();

  // Sends the case to the child and returns at once; `poll` gives the reply. A case that is surely slower than
  // `drop_time` gets no more samples.
  void begin(const Run& run, const Case& which, double drop_time, std::optional<Turn> turn = {});
  // Like `begin`, for a trial of an audit. A disturbed trial runs the kernels of `cubins`.
  void begin_trial(const Run& run, const Case& which, const Trial& trial, const std::vector<std::string>& cubins);
  // Like `begin`, but waits for the outcome. Cases of different runs take their turns in the same child.
  Outcome outcome_of(const Run& run, const Case& which, std::optional<Turn> turn = {});
  // The child's channel, to wait on. Valid only while a case is in flight.
  Channel& channel() { return child_->channel(); }
  // Never waits. Empty until the case ends. `seconds`, the time since the last call, counts towards the timeout.
  std::optional<Reply> poll(double seconds);

 private:
  void start();
  void send_first(const Run& run, const Case& which);
  std::optional<Reply> wait_briefly();
  void take_greeting(const std::optional<Message>& message);
  void send_case();
  void send_case_to_new_process();
  // Empty if the case is being tried again.
  std::optional<Reply> finish(Outcome outcome);
  std::optional<Reply> finish_with_child_lost(const Outcome& outcome);

  DeviceChoice choice_;
  PythonLibraries libraries_;
  std::optional<Child> child_;
  std::optional<DeviceInfo> device_;
  Message opening_;          // Tells a child to open the present case's run.
  std::string open_folder_;  // The run that the present child has open.
  Case which_;
  std::optional<Outcome> doom_;   // Why the emulator has refused a call of the present case.
  std::vector<Message> preface_;  // Tells a child how to run the present case.
  uint64_t cases_begun_ = 0;      // By the present child.
  bool has_greeted_ = false, is_setting_up_ = false;
  double timeout_ = 0, setup_timeout_ = 0, waited_ = 0;
};

// The modules that the run's Python imports. Empty if the run has no Python.
PythonLibraries python_libraries_of(const Run& run);

// The life of a Worker's child that is a fork of Python. `argument` is what the Worker gave to fork_python_worker.
[[noreturn]] void serve_within_python(Channel supervisor, const std::string& argument);

// Counts the GPUs in a child, so that CUDA does not start in this process. Throws NoDevice if there is no GPU.
int count_gpus_in_child();

// Also tells Python of the device, in a process that has one.
// Throws NoDevice. Opening a GPU starts CUDA in this process, which then must not fork a worker.
std::unique_ptr<Device> open_device(const DeviceChoice& choice);

}  // namespace warpsweep
