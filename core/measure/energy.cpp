#include "measure/energy.hpp"

#include <algorithm>
#include <thread>

#include "model/statistics.hpp"
#include "system/host.hpp"

namespace warpsweep {
namespace {

// The card's power, and the clock that responds to the power, take this long to settle.
constexpr double settling_seconds = 0.4;
// Long enough that the host's wait between two batches leaves the GPU idle for no time to speak of.
constexpr double batch_seconds = 0.01;

}  // namespace

std::optional<double> rate_from(const std::vector<RunningTotal>& readings, double start) {
  const auto first = std::ranges::find_if(readings, [&](const RunningTotal& one) { return one.at >= start; });
  if (readings.end() - first < 2) return {};
  std::vector<double> rates;
  for (auto early = first; early != readings.end(); ++early) {
    for (auto late = early + 1; late != readings.end(); ++late)
      rates.push_back((late->total - early->total) / (late->at - early->at));
  }
  return estimate_median(rates).median;
}

std::optional<Energy> measure_energy(const EnergyCounter& counter, const std::function<void(uint64_t)>& run_launches,
                                     double launch_seconds) {
  const Stopwatch pass;
  std::vector<RunningTotal> joules;
  std::vector<RunningTotal> launches;
  {
    // A thread reads the counter, since a reading takes milliseconds, in which the GPU would run dry. A total is noted
    // only when the counter steps, since only then is the total's time known.
    const std::jthread watcher([&](const std::stop_token& stop) {
      for (double last = counter(); !stop.stop_requested(); std::this_thread::sleep_for(std::chrono::milliseconds(1))) {
        const double now = counter();
        if (now > last) joules.push_back({pass.seconds(), now});
        last = std::max(last, now);
      }
    });
    const auto batch = static_cast<uint64_t>(std::clamp(batch_seconds / launch_seconds, 1.0, 1000.0));
    for (uint64_t made = batch; pass.seconds() < energy_pass_seconds || !rate_from(launches, settling_seconds);
         made += batch) {
      run_launches(batch);
      launches.push_back({pass.seconds(), static_cast<double>(made)});
    }
  }
  const std::optional<double> watts = rate_from(joules, settling_seconds);
  const std::optional<double> launch_rate = rate_from(launches, settling_seconds);
  if (!watts || !launch_rate) return {};
  return Energy{*watts / *launch_rate, *watts};
}

}  // namespace warpsweep
