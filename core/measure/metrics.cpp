#include "measure/metrics.hpp"

#include <fmt/format.h>

#include <charconv>
#include <cmath>

#include "model/multiples.hpp"
#include "model/statistics.hpp"
#include "model/text.hpp"
#include "verify/shape.hpp"

namespace warpsweep {
namespace {

// An empty kernel takes about 3 µs between two events.
constexpr double near_timer_floor = 5e-6;
constexpr double throttled_clock_fraction = 0.9;

constexpr uint64_t warp_size = 32;

uint64_t warps_in_block(const ws_kernel& kernel) {
  return rounded_up(static_cast<uint64_t>(to_dim3(kernel.block).volume()), warp_size) / warp_size;
}

// 0 on the emulator, which has no such limit.
double occupancy_of(const ws_kernel& kernel, const DeviceLimits& limits) {
  const auto threads = static_cast<double>(kernel.blocks_per_sm * warps_in_block(kernel) * warp_size);
  return limits.threads_per_sm > 0 ? threads / static_cast<double>(limits.threads_per_sm) : 0;
}

// CUDA says how many blocks fit on a multiprocessor, but not which resource keeps one more out.
const char* occupancy_limit(const ws_kernel& kernel, const DeviceLimits& limits) {
  const uint64_t warps = warps_in_block(kernel);
  const uint64_t one_more = kernel.blocks_per_sm + 1;
  if (one_more * warps * warp_size > limits.threads_per_sm) return "threads";
  if (one_more > limits.blocks_per_sm) return "blocks";
  // A warp's registers come in units of 256, from one of the multiprocessor's four quarters.
  const uint64_t per_warp = rounded_up(std::max<uint64_t>(kernel.registers, 1) * warp_size, 256);
  return one_more * warps > limits.registers_per_sm / 4 / per_warp * 4 ? "registers" : "shared memory";
}

}  // namespace

void add_time_metrics(Outcome& outcome, Timing timing, const ws_work& work, const Measure& measure,
                      const DeviceInfo& device, double peak_link_bandwidth) {
  timing.unsampled.kernels = outcome.metric(kernel_count_metric).value_or(1);
  const Estimate time = allowing_for(timing.unsampled, estimate_from_groups(timing.samples));
  Metrics& metrics = outcome.metrics;
  metrics["time"] = time.median;
  metrics["time_low"] = time.low;
  metrics["time_high"] = time.high;
  metrics["sm_clock"] = std::round(timing.sm_clock / 1e6) * 1e6;
  for (const auto& [name, amount] :
       {std::pair{"bandwidth", work.bytes}, {"item_rate", work.items}, {"flop_rate", work.flops}}) {
    if (amount > 0 && time.median > 0) metrics[name] = static_cast<double>(amount) / time.median;
  }
  const double ways = work.path == WS_THROUGH_LINK_BOTH_WAYS ? 2 : 1;
  const double peak = work.path == WS_THROUGH_MEMORY ? device.peak_bandwidth : ways * peak_link_bandwidth;
  if (metrics.contains("bandwidth") && peak > 0) metrics["peak_fraction"] = metrics["bandwidth"] / peak;

  const auto warn_if = [&](bool holds, const char* warning) {
    if (holds) timing.warnings.emplace_back(warning);
  };
  const bool is_sustained = measure.timer == TimerKind::sustained && outcome.is_retimed();
  const bool stays_in_l2 = (measure.cache == Cache::warm || is_sustained) && work.path == WS_THROUGH_MEMORY &&
                           work.bytes > 0 && work.bytes <= device.l2_bytes;
  warn_if(time.median < near_timer_floor && !outcome.is_retimed(),
          "under 5 µs, which is mostly the cost of a launch; try a larger problem, or `timer: graph`");
  warn_if(stays_in_l2, "the cache is warm and the data fits in L2, so device memory is not what is measured");
  warn_if(!stays_in_l2 && outcome.metric("peak_fraction") > 1.0,
          "the bandwidth is above the device's peak; check the bytes given to work()");
  warn_if(!is_sustained && timing.sm_clock < throttled_clock_fraction * device.peak_sm_clock,
          "the GPU ran more than 10% below its top clock; see `nvidia-smi -q -d PERFORMANCE` for why");
  outcome.warnings.insert(outcome.warnings.end(), timing.warnings.begin(), timing.warnings.end());
  outcome.is_ungated = !timing.gated;
  outcome.was_gpu_shared = timing.was_gpu_shared;
  outcome.samples = std::move(timing.samples.times);
}

void add_trace_metrics(Outcome& outcome, Trace trace) {
  if (trace.basic_blocks == 0) return;
  const auto set = [&](const std::string& name, uint64_t count) { outcome.metrics[name] = static_cast<double>(count); };
  uint64_t bank_conflicts = 0;
  for (const AccessKind kind : {AccessKind::load, AccessKind::store}) {
    AccessCounts global;
    AccessCounts shared;
    for (const Access& access : trace.accesses) {
      if (access.kind != kind || access.path == SharedPath::async_copy) continue;
      (access.space == MemorySpace::global ? global : shared) += access.counts;
      if (access.path == SharedPath::matrix) shared.requests -= access.counts.requests;
    }
    const std::string name(access_kind_names.at(static_cast<size_t>(kind)));
    set(name + "_requests", global.requests);
    set(name + "_sectors", global.sectors);
    if (global.sectors > 0) outcome.metrics[name + "_efficiency"] = global.efficiency();
    set("shared_" + name + "_requests", shared.requests);
    set("shared_" + name + "_wavefronts", shared.wavefronts);
    set(name + "_bank_conflicts", shared.bank_conflicts());
    bank_conflicts += shared.bank_conflicts();
  }
  set("bank_conflicts", bank_conflicts);
  outcome.metrics["active_lanes"] =
      static_cast<double>(trace.basic_block_lanes) / static_cast<double>(trace.basic_blocks);
  outcome.accesses = std::move(trace.accesses);
}

void add_kernel_metrics(Outcome& outcome, const ws_kernel& kernel, const DeviceInfo& device,
                        const DeviceLimits& limits) {
  Metrics& metrics = outcome.metrics;
  metrics["registers"] = kernel.registers;
  metrics["shared_bytes"] = static_cast<double>(kernel.shared_bytes);
  metrics["local_bytes"] = static_cast<double>(kernel.local_bytes);
  if (kernel.blocks_per_sm == 0) return;
  metrics["occupancy"] = occupancy_of(kernel, limits);
  metrics["waves"] = to_dim3(kernel.grid).volume() / static_cast<double>(kernel.blocks_per_sm * device.sms);
  outcome.occupancy_limit = occupancy_limit(kernel, limits);
}

std::vector<LaunchedKernel> kernels_in(const SeenLaunch& seen, const DeviceLimits& limits) {
  std::vector<LaunchedKernel> kernels;
  std::vector<double> costs;
  for (const SeenKernel& one : seen.kernels) {
    const ws_kernel& facts = one.facts;
    const auto index =
        static_cast<size_t>(std::ranges::find_if(kernels,
                                                 [&](const LaunchedKernel& known) {
                                                   return known.name == one.name && known.block == to_dim3(facts.block);
                                                 }) -
                            kernels.begin());
    const uint64_t launches = index < kernels.size() ? ++kernels[index].launches : 1;
    if (index < kernels.size() && one.cost <= costs[index]) continue;
    kernels.resize(std::max(kernels.size(), index + 1));
    costs.resize(kernels.size());
    kernels[index] = {one.name,        to_dim3(facts.grid), to_dim3(facts.block),       launches,
                      facts.registers, facts.shared_bytes,  occupancy_of(facts, limits)};
    costs[index] = one.cost;
  }
  return kernels;
}

std::optional<std::string> older_ptx_warning(const std::string& built_for, uint32_t compute_capability) {
  uint32_t newest_usable = 0;
  const std::vector<std::string> words = split(built_for, " ,");
  for (auto word = std::ranges::find(words, "architectures"); word != words.end(); ++word) {
    uint32_t listed = 0;  // 900 for sm_90.
    std::from_chars(word->data(), word->data() + word->size(), listed);
    if (listed / 10 <= compute_capability) newest_usable = std::max(newest_usable, listed / 10);
  }
  if (newest_usable == 0 || newest_usable / 10 == compute_capability / 10) return {};
  return fmt::format(
      "it runs from PTX for sm_{0}, and so takes that GPU's paths; rebuild the plugin with "
      "-DCMAKE_CUDA_ARCHITECTURES={1} (nvcc -arch=sm_{1})",
      newest_usable, compute_capability);
}

}  // namespace warpsweep
