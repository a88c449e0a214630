// The __device__ variables that kernels write to, with what each held before.
#pragma once

#include <map>
#include <mutex>

#include "device/device.hpp"
#include "device/emulator/source/module.hpp"

namespace warpsweep::emulator {

class WrittenVariables {
 public:
  // Call it before the write, from any thread.
  void note_write(const Module& module, uintptr_t address);
  std::vector<WrittenVariable> take();

 private:
  std::mutex mutex_;
  std::map<const std::byte*, WrittenVariable> written_;
};

}  // namespace warpsweep::emulator
