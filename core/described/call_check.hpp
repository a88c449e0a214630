// All that can be checked of a described case with its cubin and no GPU.
#pragma once

#include "described/described.hpp"
#include "model/record.hpp"

namespace warpsweep {

// Checks the case's grid, buffers and arguments, and throws the UserError that running the case would throw. `gpu` may
// be null.
void check_call(const Described& described, const Case& which, const std::string& cubin, const DeviceInfo* gpu);

}  // namespace warpsweep
