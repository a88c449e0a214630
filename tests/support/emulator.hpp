#pragma once

#include "emulator/emulator_device.hpp"

namespace warpsweep::test {

// A plugin stays loaded, and keeps pointing to the emulator that it ran on. So the tests in one process share one.
inline Device& shared_emulator() {
  static const std::unique_ptr<Device> emulator = open_emulator();
  return *emulator;
}

}  // namespace warpsweep::test
