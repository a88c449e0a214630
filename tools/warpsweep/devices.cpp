#include "devices.hpp"

#include <fmt/format.h>

#include <charconv>
#include <numeric>
#include <set>

#include "model/text.hpp"
#include "system/host.hpp"

namespace warpsweep::cli {

Option device_option() {
  return {"device", "auto|emulator|all|N,...", "GPUs count from 0, and each gets a worker; auto is GPU 0"};
}

Devices chosen_devices(const Arguments& arguments) {
  const std::string given = arguments.one("device", "auto");
  if (same_name(given, "auto")) return {};
  if (same_name(given, "all")) return {DeviceKind::cuda, {}};
  Devices devices{{}, {}};
  for (const std::string& item : split(given, ",")) {
    const std::string_view word = trimmed(item);
    const DeviceKind kind = same_name(word, "emulator") ? DeviceKind::emulator : DeviceKind::cuda;
    int& ordinal = devices.ordinals.emplace_back();
    const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), ordinal);
    const bool is_number = error == std::errc{} && end == word.data() + word.size() && ordinal >= 0;
    if ((kind == DeviceKind::cuda && !is_number) || devices.kind.value_or(kind) != kind)
      throw UserError(
          fmt::format("--device does not take `{}`; write auto, emulator, all, or GPUs' numbers such as 0,1", given));
    devices.kind = kind;
  }
  return devices;
}

Devices devices_for(const Run& run, const Arguments& arguments) {
  const DeviceKind kind = run.manifest().device_kind;
  Devices devices = chosen_devices(arguments);
  if (devices.kind.value_or(kind) != kind) {
    throw UserError(fmt::format("{} was planned for {}; for another kind of device, start a new run from the spec",
                                run.folder().string(), kind == DeviceKind::cuda ? "a GPU" : "the emulator"));
  }
  devices.kind = kind;
  devices.timer = run.manifest().measure.timer;
  return devices;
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

}  // namespace warpsweep::cli
