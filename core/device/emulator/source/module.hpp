// What the emulator needs to know about a loaded plugin's file: its variables and its source lines.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "device/device.hpp"
#include "device/emulator/finding.hpp"

struct Dwfl;
struct Dwfl_Module;

namespace warpsweep::emulator {

// One slot of the plugin's thread-local storage, or several for the dynamic array.
struct SharedVariable {
  uint64_t offset = 0;
  uint64_t bytes = 0;
  bool is_dynamic = false;
};

// Its CodeOffsets are addresses, counted from its start.
class Module {
 public:
  // The module that holds this function. Throws CaseEnded if its file was stripped.
  explicit Module(const void* function);

  [[nodiscard]] bool holds(uintptr_t address) const { return address - start_ < bytes_; }
  [[nodiscard]] CodeOffset offset_of(const void* pc) const {
    return static_cast<CodeOffset>(reinterpret_cast<uintptr_t>(pc) - start_);
  }
  // Of the call that returns to `pc`. For one thread at a time.
  [[nodiscard]] SourceLine line_of(CodeOffset pc) const;

  // The static variable that holds this address, or null.
  [[nodiscard]] const DeviceVariable* variable_at(uintptr_t address) const;

  // In order of offset.
  [[nodiscard]] const std::vector<SharedVariable>& shared_variables() const { return shared_variables_; }
  // Of the bytes that say whether a shared variable's constructor has run. They lie between the variables.
  [[nodiscard]] const std::vector<uint64_t>& guard_offsets() const { return guard_offsets_; }
  // The calling thread's copy of the thread-local storage, once it has touched it.
  [[nodiscard]] std::byte* thread_storage() const;

  // Whether it is a build for the source engine, and has not been stripped.
  [[nodiscard]] bool has_symbols() const { return has_symbols_; }

 private:
  bool has_symbols_ = false;
  void read_variables();

  std::unique_ptr<Dwfl, void (*)(Dwfl*)> session_;
  Dwfl_Module* file_ = nullptr;
  void* handle_ = nullptr;
  uintptr_t start_ = 0, bytes_ = 0;
  std::vector<SharedVariable> shared_variables_;
  std::vector<uint64_t> guard_offsets_;
  std::map<uintptr_t, DeviceVariable> static_variables_;
};

}  // namespace warpsweep::emulator
