// What the names in a kernel's statements stand for, while it is being decoded.
#pragma once

#include "emulator/engine/loaded_module.hpp"
#include "emulator/engine/shared_layout.hpp"

namespace warpsweep::emulator {

// What a kernel's functions share: shared arrays, and the constants and special registers, which are allotted on first
// use.
class KernelSymbols {
 public:
  KernelSymbols(const LoadedModule& loaded_module, const std::vector<Function>& functions, Kernel& kernel)
      : loaded_module(loaded_module), kernel(kernel), shared_layout(loaded_module.module(), functions, kernel) {}

  Slot constant(uint64_t value, bool is_wide);
  std::optional<Slot> special_register(const std::string& name, bool is_wide);
  // The flag that `add.cc` sets.
  Slot carry();

  const LoadedModule& loaded_module;
  Kernel& kernel;
  const SharedLayout shared_layout;

 private:
  std::map<std::pair<uint64_t, bool>, Slot> constants_;
  std::map<std::pair<std::string, bool>, Slot> special_registers_;
  std::optional<Slot> carry_;
};

// A variable or a function.
struct Symbol {
  Space space = Space::global;
  uint64_t address = 0;                              // Within `space`.
  std::optional<Routine::FrameVariable> in_frame{};  // If set, the address is known only as the function runs.
};

// One function's registers and variables. `find` also looks among the module's variables and functions.
class FunctionSymbols {
 public:
  // Lays out the routine's frame and, for a kernel, the kernel's arguments.
  FunctionSymbols(KernelSymbols& shared, const Function& function, Routine& routine, bool is_kernel);

  [[nodiscard]] Slot slot_of(const Operand& operand) const { return slots_.at(operand.index); }
  [[nodiscard]] std::optional<Symbol> find(const Operand& operand) const;
  // Whether any statement reads this operand, which is a register or `_`.
  [[nodiscard]] bool is_read(const Operand& operand) const { return operand.is_register() && is_read_[operand.index]; }
  // A new slot for an intermediate value of one statement.
  Slot temporary(bool is_wide);

  KernelSymbols& shared;
  const Function& function;
  const bool is_kernel;

 private:
  void place_arguments();
  void place_in_frame(uint32_t variable);

  Routine* routine_;
  std::vector<Slot> slots_;
  std::vector<bool> is_read_;
  std::map<uint32_t, Symbol> variables_;
};

}  // namespace warpsweep::emulator
