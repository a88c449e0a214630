#include "emulator/engine/symbols.hpp"

#include <algorithm>

#include "emulator/engine/slots.hpp"
#include "model/multiples.hpp"

namespace warpsweep::emulator {
namespace {

// Both are CUDA's limits.
constexpr uint64_t most_argument_bytes = 32764;
constexpr uint64_t most_frame_bytes = 512 << 10;

// Adds the variable to the end of a layout of `bytes`, and returns the variable's offset.
uint64_t append(uint64_t& bytes, const Variable& variable) {
  const uint64_t offset = rounded_up(bytes, variable.alignment);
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

FunctionSymbols::FunctionSymbols(KernelSymbols& shared, const Function& function, Routine& routine, bool is_kernel)
    : shared(shared),
      function(function),
      is_kernel(is_kernel),
      routine_(&routine),
      slots_(assign_slots(function, shared.kernel)),
      is_read_(slots_.size()) {
  for (const Statement& statement : function.statements) {
    for (const uint32_t number : statement.read_registers()) is_read_[number] = true;
  }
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
  if (operand.form != Operand::Form::variable && operand.form != Operand::Form::name) return {};
  if (operand.form == Operand::Form::variable && variables_.contains(operand.index))
    return variables_.at(operand.index);
  if (const std::optional<uint64_t> address = shared.shared_layout.address_of(function, operand))
    return Symbol{Space::shared, *address};
  if (const std::optional<uint64_t> address = shared.loaded_module.address_of(operand.name))
    return Symbol{Space::global, *address};
  return {};
}

}  // namespace warpsweep::emulator
