// A kernel's arguments, with the addresses among them changed.
#pragma once

#include <cuda.h>

#include <functional>
#include <string>
#include <vector>

namespace warpsweep::cuda {

// Returns the address to use in place of `address`. Any word may be taken for an address.
using Relocate = std::function<uintptr_t(uintptr_t address)>;

// A copy of a launch's arguments. A pointer may lie within a struct, so every aligned word is relocated.
class RelocatedArguments {
 public:
  // Throws CannotRetime if the driver is too old to tell the arguments' sizes.
  RelocatedArguments(CUfunction kernel, void* const* arguments, const Relocate& relocate);
  RelocatedArguments(const RelocatedArguments&) = delete;
  RelocatedArguments& operator=(const RelocatedArguments&) = delete;

  // As a launch takes them.
  void** pointers() { return pointers_.data(); }

 private:
  std::vector<std::string> values_;
  std::vector<void*> pointers_;
};

}  // namespace warpsweep::cuda
