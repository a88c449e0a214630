// The runner's side of a plugin's ws::Launch.
#pragma once

#include <warpsweep/abi.h>

#include <optional>
#include <utility>

#include "device/returned_results.hpp"
#include "verify/shape.hpp"

namespace warpsweep {

// Makes the ws_launch tables that a plugin launches through. The Launcher must outlive them, since they point to it.
class Launcher {
 public:
  explicit Launcher(Device& device);
  Launcher(const Launcher&) = delete;
  Launcher& operator=(const Launcher&) = delete;

  // A launch that checks each kernel against the device's limits, and notes the main kernel.
  ws_launch announced(const Shape& shape);
  // A launch for timing: the plugin announces and marks nothing, and only launches its kernels.
  ws_launch quiet(const Shape& shape);
  // A launch for a timeline: the plugin marks each kernel and copy on the device's timer.
  ws_launch marked(const Shape& shape);

  // Returns the main kernel among those announced since the last call.
  std::optional<ws_kernel> take_main_kernel() { return std::exchange(main_kernel_, std::nullopt); }

  ReturnedResults& returned() { return returned_; }

 private:
  Device* device_;
  ws_device facts_;
  std::optional<ws_kernel> main_kernel_;
  ReturnedResults returned_;
};

}  // namespace warpsweep
