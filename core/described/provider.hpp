// A described benchmark as the runner sees any other: a table of functions, like a plugin's.
#pragma once

#include <warpsweep/abi.h>

#include "build/builder.hpp"
#include "described/contents.hpp"
#include "device/device.hpp"

namespace warpsweep {

struct DescribedProvider {
  const Described* described;
  Device* device;
  Builder* builder;
  ArrayReader read_array;

  // It points to this.
  [[nodiscard]] ws_benchmark table() const;
};

}  // namespace warpsweep
