// The runner's side of a plugin's ws::Launch.
#pragma once

#include <warpsweep/abi.h>

#include <optional>
#include <utility>

#include "verify/shape.hpp"

namespace warpsweep {

class Launcher {
 public:
  explicit Launcher(Device& device);
  Launcher(const Launcher&) = delete;
  Launcher& operator=(const Launcher&) = delete;

  // Checks each kernel against the device's limits, and notes the main one.
  ws_launch announced(const Shape& shape);
  // For timing: it asks nothing of the plugin but the launches themselves.
  ws_launch quiet(const Shape& shape);
  // For a timeline: it passes each kernel and copy to the device's timer.
  ws_launch marked(const Shape& shape);

  // Of the kernels announced since the last call.
  std::optional<ws_kernel> take_main_kernel() { return std::exchange(main_kernel_, std::nullopt); }

 private:
  Device* device_;
  ws_device facts_;
  std::optional<ws_kernel> main_kernel_;
};

}  // namespace warpsweep
