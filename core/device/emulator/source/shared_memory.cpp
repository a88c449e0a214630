#include "device/emulator/source/shared_memory.hpp"

#include <warpsweep/emulator_abi.h>

#include <algorithm>

namespace warpsweep::emulator {
namespace {

constexpr uint64_t slot_bytes = WS_SHARED_SLOT_BYTES;

}  // namespace

void SharedMemory::begin_launch(const Module& module, uint64_t dynamic_bytes) {
  variables_.clear();
  variable_in_slot_.clear();
  std::byte* storage = module.thread_storage();
  const std::vector<SharedVariable>& declared = module.shared_variables();
  const uint64_t first = declared.empty() ? 0 : declared.front().offset;
  for (const SharedVariable& one : declared) {
    variable_in_slot_.resize((one.offset - first + one.bytes + slot_bytes - 1) / slot_bytes, variables_.size());
    const Variable& variable = variables_.emplace_back(
        Variable{storage + one.offset, one.is_dynamic ? dynamic_bytes : one.bytes, one.is_dynamic, {}});
    std::fill_n(variable.data, variable.bytes, shared_poison);
  }
  start_ = reinterpret_cast<uintptr_t>(storage) + first;
  span_bytes_ = variable_in_slot_.size() * slot_bytes;
}

void SharedMemory::begin_block() {
  for (const Variable& variable : variables_)
    std::fill_n(variable.data, variable.history ? variable.bytes : 0, shared_poison);
}

std::optional<Finding> SharedMemory::check(uintptr_t address, uint64_t bytes, const ThreadAccess& access,
                                           bool uses_value, const BlockOrder& order) {
  Variable& variable = variables_[variable_in_slot_[(address - start_) / slot_bytes]];
  const uint64_t offset = address - reinterpret_cast<uintptr_t>(variable.data);
  if (offset > variable.bytes || bytes > variable.bytes - offset) {
    // A negative index lands at the far end of the slot before.
    const uint64_t to_next_slot = slot_bytes - (address - start_) % slot_bytes;
    const auto shown = static_cast<int64_t>(to_next_slot <= 4096 ? -to_next_slot : offset);
    return Finding{shared_overrun_text(access.kind, shown, variable.bytes, variable.is_dynamic), access.pc};
  }
  if (!variable.history) variable.history.emplace().resize(variable.bytes, 0);
  // Only the first byte counts, since a struct's padding is never written. The poison rules out a store that was not
  // reported.
  if (uses_value && variable.history->is_unwritten(offset, order) && variable.data[offset] == shared_poison)
    return Finding{unwritten_text(access.kind, access.thread), access.pc};
  const SharedHistory::Touch* rival = variable.history->note(offset, bytes, access, order);
  return rival != nullptr ? std::optional(SharedHistory::race_finding(*rival, access)) : std::nullopt;
}

}  // namespace warpsweep::emulator
