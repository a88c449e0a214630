// What the names in a kernel's statements stand for, while it is being decoded.
#pragma once

#include "emulator/engine/loaded_module.hpp"

namespace warpsweep::emulator {

// What a kernel's functions share: constants, special registers and shared arrays. Each is allotted on first use.
class KernelSymbols {
 public:
  KernelSymbols(const LoadedModule& loaded_module, Kernel& kernel) : loaded_module(loaded_module), kernel(kernel) {}

  Slot constant(uint64_t value, bool is_wide);
  std::optional<Slot> special_register(const std::string& name, bool is_wide);
  // The flag that `add.cc` sets.
  Slot carry();
  // Returns the array's shared address. Equal names are one array, and so are all dynamic arrays.
  uint64_t shared_array(const std::string& name, const Variable& variable);

  const LoadedModule& loaded_module;
  Kernel& kernel;

 private:
  std::map<std::pair<uint64_t, bool>, Slot> constants_;
  std::map<std::pair<std::string, bool>, Slot> special_registers_;
  std::optional<Slot> carry_;
  std::map<std::string, uint32_t> shared_arrays_;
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
  std::map<uint32_t, Symbol> variables_;
};

}  // namespace warpsweep::emulator
