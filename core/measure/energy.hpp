// A launch's energy, from a counter that moves only a few times a second.
#pragma once

#include <optional>

#include "device/device.hpp"

namespace warpsweep {

// A reading of a growing total. `at` is when the total was seen, in seconds from the start of the pass.
struct RunningTotal {
  double at = 0, total = 0;
};

// The total's growth a second: the median over all pairs of readings from `start` on, since any one reading may have
// been seen late. Empty if there is no pair.
std::optional<double> rate_from(const std::vector<RunningTotal>& readings, double start);

constexpr double energy_pass_seconds = 1.2;

struct Energy {
  double joules = 0, watts = 0;
};

// Keeps the device busy for `energy_pass_seconds`. `run_launches(n)` must launch n times and wait for the launches.
// Empty if the counter does not move.
std::optional<Energy> measure_energy(const EnergyCounter& counter, const std::function<void(uint64_t)>& run_launches,
                                     double launch_seconds);

}  // namespace warpsweep
