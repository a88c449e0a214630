// A timer whose faults a test chooses.
#pragma once

#include <cmath>
#include <functional>
#include <random>

#include "device/timer.hpp"
#include "model/statistics.hpp"

namespace warpsweep::test {

// One process's. Each spread is a standard deviation, as a share of the time.
struct SimulatedTimer : Timer {
  explicit SimulatedTimer(uint64_t seed = 1) : random(seed) {}

  Round sample(const RoundRequest& request) override {
    Round round{{}, overrunning_rounds-- > 0 ? 0.01 : 0, sm_clock, host_seconds};
    if (request.gated && gate_failures-- > 0) return round;
    for (size_t i = 0; i < request.samples; ++i) {
      drifted = drift_memory * drifted + std::sqrt(1 - drift_memory * drift_memory) * drift * normal();
      const double exact =
          time * (1 + noise * normal() + placement_spread * placements[placed] + drifted + delay_of(launches++));
      // A launch starts at any moment of a tick.
      round.samples.push_back(step > 0 ? step * std::floor(exact / step + std::uniform_real_distribution<>()(random))
                                       : exact);
    }
    return round;
  }
  bool move_buffers(size_t placement) override {
    placed = placement;
    if (!placements.contains(placed)) placements[placed] = normal();
    return placement_spread > 0;
  }
  [[nodiscard]] double tick() const override { return step; }
  [[nodiscard]] double full_sm_clock() const override { return 1e9; }
  bool is_shared() override { return has_company; }
  void mark(Stream /*stream*/, const char* /*label*/) override {}
  void stall(double /*seconds*/) override {}
  Action capture(size_t /*launches*/, const Action& /*launch*/, const Relocation& /*relocation*/) override {
    throw CannotRetime("this timer has no graphs");
  }
  Undo time_kernels_alone() override { throw CannotRetime("this timer sees no kernels"); }
  uint64_t count_kernels(const Action& action) override {
    action();
    return 1;
  }
  double normal() { return std::normal_distribution<>()(random); }

  double time = 1e-3, step = 0, sm_clock = 1e9;
  double noise = 0, placement_spread = 0;
  double drift = 0, drift_memory = 0.7;  // It keeps so much of itself from one sample to the next.
  std::function<double(size_t launch)> delay_of = [](size_t /*launch*/) { return 0.0; };
  double host_seconds = 0;
  int gate_failures = 0, overrunning_rounds = 0;
  bool has_company = false;

  std::mt19937_64 random;
  std::map<size_t, double> placements;
  size_t placed = 0, launches = 0;
  double drifted = 0;
};

}  // namespace warpsweep::test
