// The C++ of `expect: "2 * x[i] + y[i]"`, `only: "i % pitch < width"` or `values: "i % 7"`, compiled into a kernel of
// its own that works it out for each element.
#pragma once

#include "build/recipe.hpp"
#include "described/described.hpp"
#include "device/host_copy.hpp"

namespace warpsweep {

struct ElementCode {
  const BufferDescription* buffer = nullptr;
  const Text* code = nullptr;

  // The code gives a byte of 0 or 1.
  [[nodiscard]] bool is_only() const { return buffer->only && code == &*buffer->only; }
  [[nodiscard]] bool is_values() const { return buffer->values && code == &*buffer->values; }
};

// One build serves every size.
Recipe element_recipe(const CaseValues& values, const ElementCode& code, const std::string& architecture);

// `regions` has each buffer's. An element whose byte in `only` is 0 is not worked out, and is left as 0; an empty
// `only` leaves out none. Throws a UserError if the code reads outside a buffer.
HostCopy work_out_elements(const CaseValues& values, const ElementCode& code, const DeviceCode& built,
                           const std::map<std::string, Region>& regions, std::string_view only, Device& device);

}  // namespace warpsweep
