#include "emulator/engine/slots.hpp"

#include "ptx/flow.hpp"

namespace warpsweep::emulator {
namespace {

struct Lifetime {
  size_t first = SIZE_MAX, last = 0;  // Indices of statements.
  bool is_within_block = false;
};

std::vector<Lifetime> lifetimes_in(const Function& function) {
  const std::vector<bool> starts = block_starts(function);
  std::vector<Lifetime> lifetimes(function.register_bits.size());
  for (size_t i = 0, block = 0; i < function.statements.size(); ++i) {
    if (starts[i]) block = i;
    const auto note = [&](uint32_t number, bool is_replaced) {
      Lifetime& lifetime = lifetimes[number];
      if (lifetime.first == SIZE_MAX) lifetime = {i, i, is_replaced};
      lifetime.last = i;
      if (lifetime.first < block) lifetime.is_within_block = false;
    };
    const Statement& statement = function.statements[i];
    for (const uint32_t number : statement.read_registers()) note(number, false);
    for (const uint32_t number : statement.written_registers()) note(number, !statement.guard);
  }
  return lifetimes;
}

}  // namespace

Slot new_slot(Kernel& kernel, bool is_wide) {
  const Slot slot{kernel.rows, is_wide};
  kernel.rows += is_wide ? 2 : 1;
  return slot;
}

std::vector<Slot> assign_slots(const Function& function, Kernel& kernel) {
  const std::vector<Lifetime> lifetimes = lifetimes_in(function);
  // Unused registers share a slot of their own, since a recursive call saves and restores every register's slot.
  std::vector<Slot> slots(lifetimes.size(), new_slot(kernel, false));
  std::vector<std::vector<uint32_t>> starting(function.statements.size()), ending(starting);
  const auto is_wide = [&](uint32_t number) { return function.register_bits[number] > 32; };
  for (uint32_t number = 0; number < lifetimes.size(); ++number) {
    const auto [first, last, is_within_block] = lifetimes[number];
    if (is_within_block) {
      starting[first].push_back(number);
      ending[last].push_back(number);
    } else if (first != SIZE_MAX) {
      slots[number] = new_slot(kernel, is_wide(number));
    }
  }
  std::vector<Slot> free_narrow, free_wide;
  for (size_t i = 0; i < starting.size(); ++i) {
    for (const uint32_t number : starting[i]) {
      std::vector<Slot>& free = is_wide(number) ? free_wide : free_narrow;
      if (free.empty()) free.push_back(new_slot(kernel, is_wide(number)));
      slots[number] = free.back();
      free.pop_back();
    }
    for (const uint32_t number : ending[i]) (is_wide(number) ? free_wide : free_narrow).push_back(slots[number]);
  }
  return slots;
}

}  // namespace warpsweep::emulator
