// A child process that holds a device and runs cases on it, as its supervisor sees it.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>

#include "device/device.hpp"
#include "store/run.hpp"
#include "system/child.hpp"

namespace warpsweep {

struct Answer {
  Outcome outcome;
  bool from_setup = false;  // The problem could not be set up, so its other cases would end the same way.
};

class Worker {
 public:
  // The device starts in the background.
  explicit Worker(DeviceChoice choice);

  // Waits for the device. Throws NoDevice.
  const DeviceInfo& device();

  // A fault of the plugin's is an outcome, and the next call gets a new process. `tick` is called a few times a second.
  // Throws Interrupted on a stop signal, and a UserError if nothing can run.
  Answer run(const Run& run, const Case& which, const Task& tick);

 private:
  void start();
  // Empty at the time limit. A message with no tag says that the child has gone.
  std::optional<Message> await(double seconds, const Task& tick);

  DeviceChoice choice_;
  std::optional<Child> child_;
  std::optional<DeviceInfo> device_;  // Known once this child has started it.
  std::filesystem::path open_run_;
};

}  // namespace warpsweep
