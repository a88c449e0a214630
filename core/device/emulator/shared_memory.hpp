// Watches one block's shared memory for overruns, races and reads of what was never written.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "device/emulator/counting.hpp"

namespace warpsweep::emulator {

// A bug in a kernel. The message ends so that the other line, if there is one, can follow it.
struct Finding {
  std::string message;
  CodeOffset pc = 0;
  std::optional<CodeOffset> other_pc;
};

struct ThreadAccess {
  uint16_t thread = 0;
  AccessKind kind = AccessKind::load;
  bool is_volatile = false;
  bool uses_value = false;
  CodeOffset pc = 0;
};

// "a read", "a write" or "an atomic".
const char* access_text(AccessKind kind);

// Two accesses to one byte race if one writes, unless something orders them: a block barrier, a warp's *_sync call,
// or a fence and then an atomic or volatile flag that the other thread reads. Order is kept by a clock for each warp.
class SharedMemory {
 public:
  // Call it on the host thread that will run the blocks.
  void begin_launch(const Module& module, uint64_t dynamic_bytes);
  void begin_block();

  [[nodiscard]] bool spans(uintptr_t address) const { return address - start_ < span_bytes_; }
  // For an address that it spans, just before the access.
  std::optional<Finding> check(uintptr_t address, uint64_t bytes, const ThreadAccess& access);

  void block_barrier();
  void warp_barrier(unsigned warp);
  void fence(unsigned thread);
  // An atomic or volatile access, in any memory.
  void touch_flag(uintptr_t address, const ThreadAccess& access);

 private:
  static constexpr unsigned most_warps = 32;
  // For each warp: what it did before this time on its clock is known to have happened.
  using Knowledge = std::array<uint64_t, most_warps>;

  struct Touch {
    uint64_t time = 0;
    ThreadAccess access;
  };
  // The last write, the last read, and an earlier read by someone else.
  struct History {
    Touch write, read, other_read;
  };
  struct Variable {
    std::byte* data = nullptr;
    uint64_t bytes = 0;
    bool is_dynamic = false;
    std::vector<History> history;  // Made when it is first touched.
  };

  [[nodiscard]] bool races(const Touch& earlier, const ThreadAccess& access) const;
  [[nodiscard]] const Touch* rival(const History& history, const ThreadAccess& access) const;
  void remember(History& history, const ThreadAccess& access) const;

  uintptr_t start_ = 0;
  uint64_t span_bytes_ = 0;
  std::vector<Variable> variables_;
  std::vector<size_t> variable_in_slot_;

  // All clocks take their times from one counter, so that a barrier can set them all by naming one time.
  uint64_t latest_time_ = 0;
  uint64_t block_began_ = 0;
  uint64_t last_barrier_ = 0;
  std::array<uint64_t, most_warps> clocks_{};
  std::array<Knowledge, most_warps> known_{};
  std::unordered_map<unsigned, uint64_t> fenced_at_;  // By thread, since the last barrier.
  std::unordered_map<uintptr_t, Knowledge> flags_;
};

}  // namespace warpsweep::emulator
