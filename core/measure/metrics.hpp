// Turns timings, traces and a kernel's resources into a record's metrics and warnings.
#pragma once

#include <warpsweep/abi.h>

#include "device/device.hpp"
#include "measure/sampling.hpp"

namespace warpsweep {

void add_time_metrics(Outcome& outcome, Timing timing, const ws_work& work, const Measure& measure,
                      const DeviceInfo& device, double peak_link_bandwidth = 0);
// Adds nothing if no kernel ran.
void add_trace_metrics(Outcome& outcome, Trace trace);
void add_kernel_metrics(Outcome& outcome, const ws_kernel& kernel, const DeviceInfo& device,
                        const DeviceLimits& limits);

// A warning if a plugin `built_for` these architectures has no code for the GPU's family, and so runs from older PTX.
std::optional<std::string> older_ptx_warning(const std::string& built_for, uint32_t compute_capability);

// In the order of their first launches.
std::vector<LaunchedKernel> kernels_in(const SeenLaunch& seen, const DeviceLimits& limits);

}  // namespace warpsweep
