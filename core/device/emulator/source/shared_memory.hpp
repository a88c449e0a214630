// One block's shared variables, which lie in the plugin's thread-local storage.
#pragma once

#include "device/emulator/shared_history.hpp"
#include "device/emulator/source/module.hpp"

namespace warpsweep::emulator {

class SharedMemory {
 public:
  // Call it on the host thread that will run the blocks.
  void begin_launch(const Module& module, uint64_t dynamic_bytes);
  void begin_block();

  [[nodiscard]] bool spans(uintptr_t address) const { return address - start_ < span_bytes_; }
  // For an address that it spans, just before the access. It looks for an overrun, a race and an unwritten value.
  std::optional<Finding> check(uintptr_t address, uint64_t bytes, const ThreadAccess& access, bool uses_value,
                               const BlockOrder& order);

 private:
  struct Variable {
    std::byte* data = nullptr;
    uint64_t bytes = 0;
    bool is_dynamic = false;
    std::optional<SharedHistory> history;  // Made when it is first touched.
  };

  uintptr_t start_ = 0;
  uint64_t span_bytes_ = 0;
  std::vector<Variable> variables_;
  std::vector<size_t> variable_in_slot_;
};

}  // namespace warpsweep::emulator
