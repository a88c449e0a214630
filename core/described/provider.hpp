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
  std::function<Case(Case)> with_every_macro;  // Gives a case the macro values that its knobs leave open.
  std::optional<OtherContents> other_contents{};
  bool has_no_answers = false;

  // It points to this.
  [[nodiscard]] ws_benchmark table() const;
  // Builds the recipe, or finds it in the cache. Throws CaseEnded if the build fails.
  [[nodiscard]] DeviceCode code_from(const Recipe& recipe) const;
};

}  // namespace warpsweep
