// Reading a launch out of a call to the driver that CUPTI reports.
#pragma once

#include <cupti.h>

#include "gpu/driver_calls.hpp"

namespace warpsweep::cuda {

// With no suffix for a version or for the per-thread default stream: "cuMemAlloc".
std::string_view name_of(const CUpti_CallbackData& call);

// Empty for any other call. The launch's `function` is left null, since finding that loads the kernel.
std::optional<DriverLaunch> launch_in(const CUpti_CallbackData& call);

// The kernel of a launch's handle, in the current context.
CUfunction function_of(CUfunction handle);

}  // namespace warpsweep::cuda
