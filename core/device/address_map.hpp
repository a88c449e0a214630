// Moves pointers from where buffers lay in one process to where they lie in another.
#pragma once

#include <cstdint>
#include <map>
#include <span>

namespace warpsweep {

class AddressMap {
 public:
  void add(uint64_t old_address, uint64_t bytes, uint64_t new_address);

  // A word that points into no buffer stays as it is. A pointer may lie just past a buffer's end.
  [[nodiscard]] uint64_t moved(uint64_t word) const;
  // Moves each aligned word. `offset` is the place of `bytes` within their buffer.
  void move_words(std::span<std::byte> bytes, uint64_t offset) const;

 private:
  struct Target {
    uint64_t bytes = 0, address = 0;
  };
  std::map<uint64_t, Target> by_old_address_;
  uint64_t lowest_ = UINT64_MAX, highest_ = 0;
};

}  // namespace warpsweep
