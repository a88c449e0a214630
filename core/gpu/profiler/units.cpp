#include "gpu/profiler/units.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace warpsweep::cuda {
namespace {

constexpr const char* f32_sums = "tensor_f32_sums";

// The profile's name for each unit, and a counter of how busy the unit is. Counters of one unit add up.
constexpr auto unit_counters = std::to_array<std::pair<const char*, const char*>>({
    {"device_memory", "dram__throughput.avg"},
    {"device_memory", "mcc__dram_throughput_op_read.avg"},  // A Jetson's.
    {"device_memory", "mcc__dram_throughput_op_write.avg"},
    {"l2", "lts__throughput.avg"},
    {"l2_atomics", "lts__d_atomic_input_cycles_active.max"},  // One address keeps one slice of L2 busy.
    {"l1", "l1tex__throughput.avg"},
    {"issue", "sm__issue_active.avg"},
    {"fma", "sm__pipe_fma_cycles_active.avg"},
    {"fp16", "sm__inst_executed_pipe_fp16.avg"},  // Later GPUs than the A100 use the fma pipe.
    {"integer", "sm__pipe_alu_cycles_active.avg"},
    {"fp64", "sm__pipe_fp64_cycles_active.avg"},
    {"tensor", "sm__pipe_tensor_cycles_active.avg"},
    {f32_sums, "sm__ops_path_tensor_src_fp16_bf16_tf32_dst_fp32.avg"},
    {f32_sums, "sm__ops_path_tensor_src_fp16_dst_fp32.avg"},
    {f32_sums, "sm__ops_path_tensor_src_bf16_dst_fp32.avg"},
    {f32_sums, "sm__ops_path_tensor_src_tf32_dst_fp32.avg"},
    {"special", "sm__inst_executed_pipe_xu.avg"},
});

enum UnitColumn { nanoseconds, elapsed_cycles, busiest_cycles, mean_cycles, occupancy_percent, first_unit };

}  // namespace

std::vector<std::string> unit_counter_names() {
  std::vector<std::string> names{"gpu__time_duration.sum", "sm__cycles_elapsed.avg", "sm__cycles_active.max",
                                 "sm__cycles_active.avg", "sm__warps_active.avg.pct_of_peak_sustained_active"};
  for (const auto& unit : unit_counters) names.push_back(std::string(unit.second) + ".pct_of_peak_sustained_elapsed");
  return names;
}

Profile profile_of_units(const std::vector<std::vector<double>>& kernels, bool is_geforce) {
  Profile profile;
  for (const std::vector<double>& kernel : kernels) {
    const auto value = [&](size_t column) { return std::isfinite(kernel[column]) ? kernel[column] : 0; };
    if (value(elapsed_cycles) == 0) continue;
    const double seconds = 1e-9 * value(nanoseconds);
    const double cycle_seconds = seconds / value(elapsed_cycles);
    profile.busiest_sm_seconds += value(busiest_cycles) * cycle_seconds;
    profile.mean_sm_seconds += value(mean_cycles) * cycle_seconds;
    profile.occupancy += value(occupancy_percent) / 100 * value(mean_cycles) * cycle_seconds;
    for (size_t i = 0; i < unit_counters.size(); ++i) {
      if (std::isfinite(kernel[first_unit + i]))
        profile.unit_seconds[unit_counters.at(i).first] += kernel[first_unit + i] / 100 * seconds;
    }
  }
  if (profile.mean_sm_seconds > 0) profile.occupancy /= profile.mean_sm_seconds;
  // A GeForce's tensor cores rest for half of their time when they sum in f32, and their counter shows that as room.
  const auto sums = profile.unit_seconds.extract(f32_sums);
  if (is_geforce && sums && sums.mapped() > profile.unit_seconds["tensor"] / 4) profile.unit_seconds["tensor"] *= 2;
  return profile;
}

}  // namespace warpsweep::cuda
