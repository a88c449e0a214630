#include "results/peaks.hpp"

#include <algorithm>
#include <array>

namespace warpsweep {
namespace {

// A multiprocessor's operations in one cycle, where a multiply-add is two. From NVIDIA's architecture white papers.
struct CycleRates {
  uint32_t compute_capability;
  double f64, f32, f16;
};
constexpr auto cycle_rates = std::to_array<CycleRates>({{70, 64, 128, 1024},
                                                        {75, 4, 128, 1024},
                                                        {80, 128, 128, 2048},
                                                        {86, 4, 256, 1024},
                                                        {87, 4, 256, 2048},
                                                        {89, 4, 256, 1024},
                                                        {90, 256, 256, 4096},
                                                        {100, 128, 256, 8192},
                                                        {120, 4, 256, 1024}});

}  // namespace

std::optional<FlopPeak> flop_peak(const DeviceInfo& device, const std::string& type, double reached) {
  const uint32_t capability = device.compute_capability;
  const auto* rates = std::ranges::find(cycle_rates, capability, &CycleRates::compute_capability);
  if (rates == cycle_rates.end()) return {};
  const double cycles = device.sms * device.peak_sm_clock;
  const double f16 = rates->f16 * cycles;
  const double with_f32_sums = is_geforce(device) ? f16 / 2 : f16;
  const bool is_f8 = type == "e4m3" || type == "e5m2";
  if (type == "f64") return FlopPeak{type, rates->f64 * cycles};
  if (type == "f32" && reached > rates->f32 * cycles && with_f32_sums / 2 > rates->f32 * cycles && capability >= 80)
    return FlopPeak{"tf32", with_f32_sums / 2};
  if (type == "f32") return FlopPeak{type, rates->f32 * cycles};
  if (type == "f16") return FlopPeak{type, reached > with_f32_sums ? f16 : with_f32_sums};
  if (type == "bf16" && capability >= 80) return FlopPeak{type, with_f32_sums};
  if (is_f8 && capability >= 89) return FlopPeak{type, 2 * (reached > 2 * with_f32_sums ? f16 : with_f32_sums)};
  if ((type == "i8" || type == "u8") && capability >= 75) return FlopPeak{type, 2 * f16};
  return {};
}

}  // namespace warpsweep
