#include "device/emulator/source/variables.hpp"

namespace warpsweep::emulator {

void WrittenVariables::note_write(const Module& module, uintptr_t address) {
  const DeviceVariable* variable = module.variable_at(address);
  if (variable == nullptr) return;
  const Region& region = variable->region;
  const std::lock_guard lock(mutex_);
  if (!written_.contains(region.data)) written_[region.data] = {*variable, {region.data, region.data + region.size}};
}

std::vector<WrittenVariable> WrittenVariables::take() {
  std::vector<WrittenVariable> all;
  all.reserve(written_.size());
  for (auto& [address, written] : written_) all.push_back(std::move(written));
  written_.clear();
  return all;
}

}  // namespace warpsweep::emulator
