// All that can be checked of a described case with its cubin and no GPU.
#pragma once

#include "described/described.hpp"
#include "model/record.hpp"

namespace warpsweep {

// Throws the UserError that running it would. `gpu` may be null.
void check_call(const Described& described, const Case& which, const std::string& cubin, const DeviceInfo* gpu);

}  // namespace warpsweep
