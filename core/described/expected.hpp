// `expect: "2 * x[i] + y[i]"`, compiled into a kernel of its own that works the answer out.
#pragma once

#include "build/recipe.hpp"
#include "described/described.hpp"
#include "device/device.hpp"

namespace warpsweep {

// Both are for a buffer that has such `code`. One build serves every size.
Recipe expectation_recipe(const CaseValues& values, const BufferDescription& buffer, const Text& code,
                          const std::string& architecture);

// `regions` has each buffer's, with its first contents. Throws a UserError if the code reads outside one.
std::string work_out_expected(const CaseValues& values, const BufferDescription& buffer, const Text& code,
                              const DeviceCode& built, const std::map<std::string, Region>& regions, Device& device);

}  // namespace warpsweep
