// A described benchmark as the runner sees any other: a table of functions, like a plugin's.
#pragma once

#include <warpsweep/abi.h>

#include "build/builder.hpp"
#include "described/contents.hpp"
#include "described/expected.hpp"
#include "device/device.hpp"
#include "device/host_copy.hpp"
#include "device/returned_results.hpp"

namespace warpsweep {

struct DescribedProvider {
  const Described* described;
  Device* device;
  Builder* builder;
  ReturnedResults* returned;
  ArrayReader read_array;
  std::function<Case(Case)> with_every_macro;  // Gives a case the macro values that its knobs leave open.
  // Called each second, from another thread, while slow code runs on the CPU. Its time is not held to
  // `measure.timeout`.
  Action still_working;
  std::optional<OtherContents> other_contents{};
  bool has_no_answers = false;
  std::string cpu_architecture{};  // `cpu` code is built as for a device of this architecture, which keys its answers.

  // It points to this.
  [[nodiscard]] ws_benchmark table() const;
  // Builds the recipe, or finds it in the cache. Throws CaseEnded if the build fails.
  [[nodiscard]] DeviceCode code_from(const Recipe& recipe) const;
  // Builds the code, and runs it as work_out_elements does.
  [[nodiscard]] HostCopy work_out(const CaseValues& values, const ElementCode& code,
                                  const std::map<std::string, Region>& regions, std::string_view only = {}) const;
};

}  // namespace warpsweep
