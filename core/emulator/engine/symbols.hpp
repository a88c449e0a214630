// What the names in a kernel's statements stand for, while it is being decoded.
#pragma once

#include "emulator/engine/loaded_module.hpp"

namespace warpsweep::emulator {

// Those that all of a kernel's functions share.
class KernelSymbols {
 public:
  KernelSymbols(const LoadedModule& loaded, Kernel& kernel) : loaded(loaded), kernel(kernel) {}

  Slot constant(uint64_t value, bool is_wide);
  std::optional<Slot> special_register(const std::string& name, bool is_wide);
  // The flag that `add.cc` sets.
  Slot carry();
  // Gives its address. Names that are the same, and all dynamic arrays, are one array.
  uint64_t shared_array(const std::string& name, const Variable& variable);

  const LoadedModule& loaded;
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
  uint64_t address = 0;                              // In that space.
  std::optional<Routine::FrameVariable> in_frame{};  // Its address is then known only as the function runs.
};

class FunctionSymbols {
 public:
  // Lays out the routine's frame and, for a kernel, its arguments.
  FunctionSymbols(KernelSymbols& shared, const Function& function, Routine& routine, bool is_kernel);

  [[nodiscard]] Slot slot_of(const Operand& operand) const { return slots_.at(operand.index); }
  [[nodiscard]] std::optional<Symbol> find(const Operand& operand) const;
  // A slot for a value that one statement works out on the way.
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
