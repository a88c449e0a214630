#include "emulator/engine/shared_layout.hpp"

#include <algorithm>

#include "emulator/engine/addresses.hpp"
#include "model/multiples.hpp"

namespace warpsweep::emulator {
namespace {

// A block's shared memory starts with this, where cooperative groups keep their own state for large tiles.
constexpr std::string_view reserved_name = "%reserved_smem_offset";
constexpr uint64_t widest_swizzle_bytes = 1024;

// Equal keys are one array.
std::string array_key(const Function& function, const Operand& operand) {
  if (operand.form == Operand::Form::variable) return function.name + " " + std::to_string(operand.index);
  return operand.name.starts_with(reserved_name) ? std::string(reserved_name) : operand.name;
}

void find_arrays(const Module& module, const Function& function, const Operand& operand,
                 std::map<std::string, Variable>& arrays) {
  for (const Operand& part : operand.parts) find_arrays(module, function, part, arrays);
  std::optional<Variable> variable;
  if (operand.form == Operand::Form::variable) variable = function.variables[operand.index];
  if (operand.form == Operand::Form::name) {
    const auto found = std::ranges::find_if(module.variables(), [&](const Variable& one) {
      return one.space == Space::shared && one.name == operand.name;
    });
    if (found != module.variables().end()) variable = *found;
    if (operand.name.starts_with(reserved_name)) variable = {.space = Space::shared, .bytes = reserved_shared_bytes};
  }
  if (variable && variable->space == Space::shared) arrays.try_emplace(array_key(function, operand), *variable);
}

}  // namespace

// The order of the static arrays is ptxas's choice. So each gets the best alignment that it could have there, lest a
// kernel that works on a GPU be called misaligned. The dynamic array's is exact.
SharedLayout::SharedLayout(const Module& module, const std::vector<Function>& functions, Kernel& kernel) {
  std::map<std::string, Variable> arrays;
  bool has_descriptors = false;
  for (const Function& function : functions) {
    for (const Statement& statement : function.statements) {
      has_descriptors |= statement.name() == "wgmma";
      for (const Operand& operand : statement.operands) find_arrays(module, function, operand, arrays);
    }
  }
  const auto marked = [&](uint64_t address, size_t number) {
    const bool is_marked = !has_descriptors && arrays.size() < most_marked_arrays;
    return static_cast<uint32_t>(address | (is_marked ? (number + 1) << shared_array_shift : 0));
  };

  kernel.shared_arrays.resize(dynamic_shared_array + 1);
  uint64_t end = reserved_shared_bytes, packed_bytes = 0, dynamic_alignment = 16;
  for (const auto& [key, array] : arrays) {
    if (array.is_extern) {
      dynamic_alignment = std::max(dynamic_alignment, array.alignment);
      continue;
    }
    if (array.bytes > most_shared_bytes) throw Unsupported("a shared array that no GPU has room for");
    const uint64_t best = std::clamp<uint64_t>(std::bit_floor(array.bytes), 16, widest_swizzle_bytes);
    const uint64_t address = key == reserved_name ? 0 : rounded_up(end, std::max(best, array.alignment));
    end = std::max(end, address + array.bytes);
    if (key != reserved_name) {
      packed_bytes = rounded_up(packed_bytes, array.alignment) + array.bytes;
      kernel.static_shared_bytes += array.bytes;
    }
    kernel.shared_arrays.push_back({addresses_[key] = marked(address, kernel.shared_arrays.size()), array.bytes});
  }
  end = rounded_up(end, widest_swizzle_bytes) + rounded_up(packed_bytes, dynamic_alignment) % widest_swizzle_bytes;
  kernel.shared_arrays[dynamic_shared_array].address = marked(end, dynamic_shared_array);
  for (const auto& [key, array] : arrays)
    addresses_.try_emplace(key, kernel.shared_arrays[dynamic_shared_array].address);
}

std::optional<uint64_t> SharedLayout::address_of(const Function& function, const Operand& operand) const {
  const auto found = addresses_.find(array_key(function, operand));
  return found != addresses_.end() ? std::optional<uint64_t>(found->second) : std::nullopt;
}

}  // namespace warpsweep::emulator
