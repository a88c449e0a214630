// Linked into every emulator plugin, and itself compiled with no instrumentation.
//
// The plugin's code is compiled as if for ThreadSanitizer and for coverage, but with neither's library. The calls that
// the compiler adds land here, and go on to the runner's emulator.
#include <warpsweep/emulator_abi.h>

#include <cstddef>

#define CALLER __builtin_return_address(0), __builtin_dwarf_cfa()

struct Index {
  uint32_t sides[3];
};
// The alignment starts them on a slot of their own, out of reach of a shared array's overrun.
alignas(WS_SHARED_SLOT_BYTES) __thread Index threadIdx;
// With one thread, a kernel that is called as a plain function comes to an end, and can be reported.
__thread Index blockIdx, blockDim{{1, 1, 1}}, gridDim{{1, 1, 1}};

extern "C" {

const ws_emulator* ws_emulator_table = nullptr;

void ws_find_builtins(ws_builtins* builtins) {
  builtins->thread_index = threadIdx.sides;
  builtins->block_index = blockIdx.sides;
  builtins->block_shape = blockDim.sides;
  builtins->grid_shape = gridDim.sides;
}

static void report(const void* pc, const void* frame, const void* address, size_t bytes, uint32_t kind) {
  if (ws_emulator_table != nullptr && bytes > 0) ws_emulator_table->access(pc, frame, address, bytes, kind);
}

void __sanitizer_cov_trace_pc() {
  if (ws_emulator_table != nullptr) ws_emulator_table->basic_block(CALLER);
}

#define ACCESSES(prefix, bytes, flags)                                                                          \
  void __tsan_##prefix##read##bytes(const void* address) { report(CALLER, address, bytes, WS_LOAD | (flags)); } \
  void __tsan_##prefix##write##bytes(const void* address) { report(CALLER, address, bytes, WS_STORE | (flags)); }
#define ACCESSES_OF(bytes)                             \
  ACCESSES(, bytes, WS_ALIGNED)                        \
  ACCESSES(volatile_, bytes, WS_ALIGNED | WS_VOLATILE) \
  ACCESSES(unaligned_, bytes, 0)                       \
  ACCESSES(unaligned_volatile_, bytes, WS_VOLATILE)
ACCESSES_OF(1)
ACCESSES_OF(2)
ACCESSES_OF(4)
ACCESSES_OF(8)
ACCESSES_OF(16)

void __tsan_read_range(const void* address, size_t bytes) { report(CALLER, address, bytes, WS_LOAD); }
void __tsan_write_range(const void* address, size_t bytes) { report(CALLER, address, bytes, WS_STORE); }

// The linker sends memcpy and memset here. clang copies every struct with memcpy, and from version 16 renames it.
void* __real_memcpy(void* to, const void* from, size_t bytes);
void* __real_memset(void* to, int byte, size_t bytes);

void* __wrap_memcpy(void* to, const void* from, size_t bytes) {
  // The load is given the address before the store's, so that a warp's loads are one request and its stores the next.
  report(static_cast<const char*>(__builtin_return_address(0)) - 1, __builtin_dwarf_cfa(), from, bytes, WS_LOAD);
  report(CALLER, to, bytes, WS_STORE);
  return __real_memcpy(to, from, bytes);
}
void* __wrap_memset(void* to, int byte, size_t bytes) {
  report(CALLER, to, bytes, WS_STORE);
  return __real_memset(to, byte, bytes);
}
void* __tsan_memcpy(void* to, const void* from, size_t bytes) __attribute__((alias("__wrap_memcpy")));
void* __tsan_memset(void* to, int byte, size_t bytes) __attribute__((alias("__wrap_memset")));
void* __tsan_memmove(void* to, const void* from, size_t bytes) { return __builtin_memmove(to, from, bytes); }

// For cudaMemcpy and cudaMemset, the only host code that may touch device memory.
void ws_copy_unseen(void* to, const void* from, size_t bytes) { __builtin_memmove(to, from, bytes); }
void ws_set_unseen(void* to, int byte, size_t bytes) { __real_memset(to, byte, bytes); }

// The plugin's host code is instrumented too, and its atomics (shared_ptr, static locals) must still happen.
// NOLINTBEGIN(bugprone-macro-parentheses): T is a type.
#define UPDATE(bits, T, name, builtin)                                 \
  T __tsan_atomic##bits##_##name(T* address, T value, int /*order*/) { \
    return builtin(address, value, __ATOMIC_SEQ_CST);                  \
  }
#define COMPARE(bits, T, name)                                                                               \
  bool __tsan_atomic##bits##_##name(T* address, T* expected, T value, int /*order*/, int /*on_failure*/) {   \
    return __atomic_compare_exchange_n(address, expected, value, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST); \
  }
#define ATOMICS(bits, T)                                                                                               \
  T __tsan_atomic##bits##_load(const T* address, int /*order*/) { return __atomic_load_n(address, __ATOMIC_SEQ_CST); } \
  void __tsan_atomic##bits##_store(T* address, T value, int /*order*/) {                                               \
    __atomic_store_n(address, value, __ATOMIC_SEQ_CST);                                                                \
  }                                                                                                                    \
  UPDATE(bits, T, exchange, __atomic_exchange_n)                                                                       \
  UPDATE(bits, T, fetch_add, __atomic_fetch_add)                                                                       \
  UPDATE(bits, T, fetch_sub, __atomic_fetch_sub)                                                                       \
  UPDATE(bits, T, fetch_and, __atomic_fetch_and)                                                                       \
  UPDATE(bits, T, fetch_or, __atomic_fetch_or)                                                                         \
  UPDATE(bits, T, fetch_xor, __atomic_fetch_xor)                                                                       \
  COMPARE(bits, T, compare_exchange_strong)                                                                            \
  COMPARE(bits, T, compare_exchange_weak)
// NOLINTEND(bugprone-macro-parentheses)
ATOMICS(8, uint8_t)
ATOMICS(16, uint16_t)
ATOMICS(32, uint32_t)
ATOMICS(64, uint64_t)

void __tsan_atomic_thread_fence(int /*order*/) { __atomic_thread_fence(__ATOMIC_SEQ_CST); }
void __tsan_atomic_signal_fence(int /*order*/) {}
void __tsan_vptr_update(void* /*address*/, void* /*value*/) {}
void __tsan_vptr_read(void* /*address*/) {}
void __tsan_init() {}

}  // extern "C"
