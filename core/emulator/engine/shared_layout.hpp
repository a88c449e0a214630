// Places a kernel's shared arrays as a GPU would.
#pragma once

#include <map>

#include "emulator/engine/kernel.hpp"
#include "ptx/module.hpp"

namespace warpsweep::emulator {

// The address of each shared array that a kernel's functions name. See addresses.hpp for its form.
class SharedLayout {
 public:
  // Also fills `kernel.shared_arrays`.
  SharedLayout(const Module& module, const std::vector<Function>& functions, Kernel& kernel);

  // Empty if the operand names no shared array.
  [[nodiscard]] std::optional<uint64_t> address_of(const Function& function, const Operand& operand) const;

 private:
  std::map<std::string, uint32_t> addresses_;
};

}  // namespace warpsweep::emulator
