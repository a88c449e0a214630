// The devices that a user asks for, and starting a worker on each.
#pragma once

#include "schedule/supervisor.hpp"

namespace warpsweep {

struct Devices {
  std::optional<DeviceKind> kind;  // Empty for `auto`.
  std::vector<int> ordinals{0};    // One for each worker. Empty for `all`.
  TimerKind timer = TimerKind::events;
};

// `asked`, with the run's kind of device and timer. Throws a UserError if the run was planned for another kind.
Devices devices_for(const Run& run, Devices asked);

// The device number for each worker. For `all`, this counts the machine's GPUs.
std::vector<int> ordinals_of(const Devices& devices);

// The devices start in the background. `auto` is GPU 0.
void start_workers(const Devices& devices, Workers& workers);

}  // namespace warpsweep
