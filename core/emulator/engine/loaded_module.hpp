// One file of PTX, loaded so that its kernels can run.
#pragma once

#include "emulator/engine/global_memory.hpp"
#include "emulator/engine/kernel.hpp"
#include "ptx/module.hpp"

namespace warpsweep::emulator {

// Owns a module's global and constant variables, and its kernels, each decoded when first asked for. The functions
// throw SyntaxError and Unsupported.
class LoadedModule {
 public:
  // The variables stay in `memory` while the module lives. Code with no source lines is reported as lines of `name`.
  LoadedModule(std::string text, std::string name, GlobalMemory& memory);
  LoadedModule(const LoadedModule&) = delete;
  LoadedModule& operator=(const LoadedModule&) = delete;
  ~LoadedModule();

  Kernel& kernel(const std::string& name);
  // Finds a variable in global or constant memory.
  [[nodiscard]] std::optional<Region> variable(const std::string& name) const;
  // The address of a global or constant variable, or of a function.
  [[nodiscard]] std::optional<uint64_t> address_of(const std::string& name) const;

  [[nodiscard]] const Module& module() const { return module_; }
  [[nodiscard]] SourceLine line_of(const Statement& statement) const;

 private:
  void place_variables();

  std::string text_, name_;
  Module module_;
  std::vector<std::string> function_names_;
  GlobalMemory* memory_;
  Allocation storage_;
  std::map<std::string, Region> variables_;
  std::map<std::string, Kernel> kernels_;
};

}  // namespace warpsweep::emulator
