// The devices that a user asks for, and starting a worker on each.
#pragma once

#include "schedule/supervisor.hpp"

namespace warpsweep {

struct Devices {
  std::optional<DeviceKind> kind;  // Empty for `auto`.
  std::vector<int> ordinals{0};    // One for each worker. None for `all`.
  TimerKind timer = TimerKind::events;
};

// A run keeps to the kind of device that it was planned for.
Devices devices_for(const Run& run, Devices asked);

// With `all`, it counts the GPUs.
std::vector<int> ordinals_of(const Devices& devices);

// The devices start in the background. `auto` is GPU 0.
void start_workers(const Devices& devices, Workers& workers);

}  // namespace warpsweep
