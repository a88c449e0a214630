#include "emulator/engine/symbols.hpp"

#include <algorithm>

#include "emulator/engine/addresses.hpp"
#include "emulator/engine/slots.hpp"

namespace warpsweep::emulator {
namespace {

// Both are CUDA's limits.
constexpr uint64_t most_argument_bytes = 32764;
constexpr uint64_t most_frame_bytes = 512 << 10;

// The reserved shared memory, where cooperative groups keep their own state for large tiles.
constexpr std::string_view reserved_shared_name = "%reserved_smem_offset";
constexpr uint64_t group_scratch_bytes = 1024;

// Adds the variable to the end of a layout of `bytes`, and returns the variable's offset.
uint64_t append(uint64_t& bytes, const Variable& variable) {
  const uint64_t offset = (bytes + variable.alignment - 1) / variable.alignment * variable.alignment;
  bytes = offset + variable.bytes;
  return offset;
}

}  // namespace

Slot KernelSymbols::constant(uint64_t value, bool is_wide) {
  const auto [entry, is_new] = constants_.try_emplace({value, is_wide});
  if (is_new) kernel.constants.emplace_back(entry->second = new_slot(kernel, is_wide), value);
  return entry->second;
}

std::optional<Slot> KernelSymbols::special_register(const std::string& name, bool is_wide) {
  std::optional<SpecialRegister> special = find_special_register(name);
  if (!special) return {};
  const auto [entry, is_new] = special_registers_.try_emplace({name, is_wide});
  if (is_new) kernel.special_registers.emplace_back(entry->second = new_slot(kernel, is_wide), *std::move(special));
  return entry->second;
}

Slot KernelSymbols::carry() {
  if (!carry_) carry_ = new_slot(kernel, false);
  return *carry_;
}

uint64_t KernelSymbols::shared_array(const std::string& name, const Variable& variable) {
  if (variable.is_extern) return address_of_shared_array(dynamic_shared_array);
  const auto [entry, is_new] = shared_arrays_.try_emplace(name, kernel.shared_array_bytes.size());
  if (entry->second >= most_shared_arrays) throw Unsupported("so many shared variables");
  if (is_new) kernel.shared_array_bytes.push_back(variable.bytes);
  return address_of_shared_array(entry->second);
}

FunctionSymbols::FunctionSymbols(KernelSymbols& shared, const Function& function, Routine& routine, bool is_kernel)
    : shared(shared),
      function(function),
      is_kernel(is_kernel),
      routine_(&routine),
      slots_(assign_slots(function, shared.kernel)) {
  routine.slots = slots_;
  if (is_kernel) place_arguments();
  for (uint32_t i = 0; i < function.variables.size(); ++i) {
    const Space space = function.variables[i].space;
    if (!variables_.contains(i) && (space == Space::local || space == Space::parameter)) place_in_frame(i);
  }
  if (routine.frame_bytes > most_frame_bytes) throw Unsupported("a function with over 512 KiB of local memory");
  const auto in_frame = [&](uint32_t i) { return variables_.at(i).in_frame.value_or(Routine::FrameVariable{}); };
  if (!is_kernel) std::ranges::transform(function.parameters, std::back_inserter(routine.parameters), in_frame);
  std::ranges::transform(function.results, std::back_inserter(routine.results), in_frame);
}

void FunctionSymbols::place_arguments() {
  Kernel& kernel = shared.kernel;
  uint64_t bytes = 0;
  for (const uint32_t i : function.parameters)
    kernel.parameters.push_back({append(bytes, function.variables[i]), function.variables[i].bytes});
  if (bytes > most_argument_bytes) throw Unsupported("a kernel with over 32 KiB of arguments");
  kernel.arguments.resize(std::max<uint64_t>(bytes, 1));
  for (size_t i = 0; i < function.parameters.size(); ++i) {
    const std::byte* argument = kernel.arguments.data() + kernel.parameters[i].offset;
    variables_[function.parameters[i]] = {Space::constant, reinterpret_cast<uintptr_t>(argument)};
  }
}

void FunctionSymbols::place_in_frame(uint32_t variable) {
  const Variable& declared = function.variables[variable];
  routine_->variables.push_back({temporary(true), append(routine_->frame_bytes, declared), declared.bytes});
  variables_[variable] = {Space::local, 0, routine_->variables.back()};
}

Slot FunctionSymbols::temporary(bool is_wide) { return routine_->slots.emplace_back(new_slot(shared.kernel, is_wide)); }

std::optional<Symbol> FunctionSymbols::find(const Operand& operand) const {
  if (operand.form == Operand::Form::variable) {
    if (variables_.contains(operand.index)) return variables_.at(operand.index);
    const Variable& variable = function.variables[operand.index];
    if (variable.space != Space::shared) return {};
    return Symbol{Space::shared, shared.shared_array(function.name + " " + std::to_string(operand.index), variable)};
  }
  if (operand.form != Operand::Form::name) return {};
  if (operand.name.starts_with(reserved_shared_name)) {
    const Variable reserved{.bytes = group_scratch_bytes};
    return Symbol{Space::shared, shared.shared_array(std::string(reserved_shared_name), reserved)};
  }
  if (const std::optional<uint64_t> address = shared.loaded_module.address_of(operand.name))
    return Symbol{Space::global, *address};
  const std::vector<Variable>& variables = shared.loaded_module.module().variables();
  const auto variable = std::ranges::find(variables, operand.name, &Variable::name);
  if (variable == variables.end() || variable->space != Space::shared) return {};
  return Symbol{Space::shared, shared.shared_array(operand.name, *variable)};
}

}  // namespace warpsweep::emulator
