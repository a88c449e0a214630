// Stacks to run CUDA threads on, and switching between them.
#pragma once

#include <cstddef>
#include <cstdint>

namespace warpsweep::emulator {

// It can be abandoned at any point and started again, with no unwinding: a kernel's frames own nothing.
class Fiber {
 public:
  static constexpr uint64_t stack_bytes = 256 << 10;

  // The next `resume` calls body(argument), which must never return, on the stack that ends at `top`.
  void start(std::byte* top, void (*body)(void*), void* argument);
  void resume();
  // From within: goes back to whoever resumed it.
  void suspend();

 private:
  void* own_ = nullptr;
  void* resumer_ = nullptr;
  void (*body_)(void*) = nullptr;
  void* argument_ = nullptr;
};

}  // namespace warpsweep::emulator
