#include "workflow/devices.hpp"

#include <fmt/format.h>

#include <numeric>
#include <set>

#include "model/text.hpp"
#include "system/host.hpp"

namespace warpsweep {

Devices devices_for(const Run& run, Devices asked) {
  const DeviceKind kind = run.manifest().device_kind;
  if (asked.kind.value_or(kind) != kind) {
    throw UserError(fmt::format("{} was planned for {}; for another kind of device, start a new run from the spec",
                                run.folder().string(), kind == DeviceKind::cuda ? "a GPU" : "the emulator"));
  }
  asked.kind = kind;
  asked.timer = run.manifest().measure.timer;
  return asked;
}

std::vector<int> ordinals_of(const Devices& devices) {
  if (!devices.ordinals.empty()) return devices.ordinals;
  std::vector<int> all(static_cast<size_t>(count_gpus_in_child()));
  std::iota(all.begin(), all.end(), 0);
  return all;
}

void start_workers(const Devices& devices, Workers& workers) {
  const DeviceKind kind = devices.kind.value_or(DeviceKind::cuda);
  const std::vector<int> ordinals = ordinals_of(devices);
  if (kind == DeviceKind::cuda && std::set(ordinals.begin(), ordinals.end()).size() < ordinals.size())
    notice("two workers share a GPU, and will disturb each other's times");
  for (const int ordinal : ordinals) workers.emplace_back(DeviceChoice{kind, ordinal, devices.timer});
}

}  // namespace warpsweep
