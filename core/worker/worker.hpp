// A child process that holds a device and runs cases on it, as its supervisor sees it.
#pragma once

#include <chrono>
#include <optional>

#include "device/device.hpp"
#include "model/turns.hpp"
#include "store/run.hpp"
#include "system/child.hpp"

namespace warpsweep {

constexpr std::chrono::milliseconds tick_interval{100};

struct Reply {
  Outcome outcome;
  bool from_setup = false;  // The problem could not be set up, so its other cases would end the same way.
};

// Its functions throw NoDevice if the device cannot start, Interrupted on a stop signal, and a UserError if nothing
// can run.
class Worker {
 public:
  // The device starts in the background. If it `is_profiled`, the worker takes one case, and gives its profile.
  explicit Worker(DeviceChoice choice);

  // Waits for the device's first start.
  const DeviceInfo& device();

  // Returns at once. After a fault of the plugin's, or a leak, the case goes to a new process.
  // One that is surely slower than `drop_time` gets no more samples.
  void begin(const Run& run, const Case& which, double drop_time, std::optional<Turn> turn = {});
  // The same, but it waits for the outcome. One process gives the turns of all runs.
  Outcome outcome_of(const Run& run, const Case& which, std::optional<Turn> turn = {});
  // To wait on, while it has a case.
  Channel& channel() { return child_->channel(); }
  // Takes what the child has said, without waiting. `seconds` have passed since the last call.
  std::optional<Reply> poll(double seconds);

 private:
  void start();
  std::optional<Reply> wait_briefly();
  void take_greeting(const std::optional<Message>& message);
  void send_case();
  void send_case_to_new_process();
  // Empty if the case is being tried again.
  std::optional<Reply> finish(Outcome outcome);

  DeviceChoice choice_;
  std::optional<Child> child_;
  std::optional<DeviceInfo> device_;
  Message opening_;
  std::string open_folder_;  // In the present process.
  Case which_;
  std::optional<Turn> turn_;
  uint64_t cases_begun_ = 0;  // By the present process.
  bool has_greeted_ = false, is_setting_up_ = false;
  double drop_time_ = 0, timeout_ = 0, waited_ = 0;
};

// Of the GPUs that a worker could use. Throws NoDevice if there is none.
int count_gpus_in_child();

// Throws NoDevice. A GPU starts CUDA in this process, which then must not fork a worker.
std::unique_ptr<Device> open_device(const DeviceChoice& choice);

}  // namespace warpsweep
