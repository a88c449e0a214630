// Atomics and fences. Blocks run on several host threads, so these are real ones.
#pragma once

#include <type_traits>

#include "keywords.hpp"

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and declarations.
// `updated` is the new value, in terms of `old` and the parameters.
#define WARPSWEEP_ATOMIC_AS(name, flags, updated, ...)                                                    \
  template <class T>                                                                                      \
  WARPSWEEP_UNTRACED T name(T* address, __VA_ARGS__) {                                                    \
    ws_emulator_table->access(WARPSWEEP_CALLER, address, sizeof(T), WS_ATOMIC | WS_ALIGNED | flags);      \
    T old{};                                                                                              \
    T next{};                                                                                             \
    __atomic_load(address, &old, __ATOMIC_SEQ_CST);                                                       \
    do {                                                                                                  \
      next = static_cast<T>(updated);                                                                     \
    } while (!__atomic_compare_exchange(address, &old, &next, true, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST)); \
    return old;                                                                                           \
  }
#define WARPSWEEP_ATOMIC(name, flags, updated, ...)              \
  WARPSWEEP_ATOMIC_AS(name, flags, updated, __VA_ARGS__)         \
  WARPSWEEP_ATOMIC_AS(name##_block, flags, updated, __VA_ARGS__) \
  WARPSWEEP_ATOMIC_AS(name##_system, flags, updated, __VA_ARGS__)
// NOLINTEND(bugprone-macro-parentheses)

WARPSWEEP_ATOMIC(atomicAdd, 0, old + value, std::type_identity_t<T> value)
WARPSWEEP_ATOMIC(atomicSub, 0, old - value, std::type_identity_t<T> value)
WARPSWEEP_ATOMIC(atomicExch, WS_REPLACES, value, std::type_identity_t<T> value)
WARPSWEEP_ATOMIC(atomicMin, 0, value < old ? value : old, std::type_identity_t<T> value)
WARPSWEEP_ATOMIC(atomicMax, 0, value > old ? value : old, std::type_identity_t<T> value)
WARPSWEEP_ATOMIC(atomicAnd, 0, (old & value), std::type_identity_t<T> value)
WARPSWEEP_ATOMIC(atomicOr, 0, old | value, std::type_identity_t<T> value)
WARPSWEEP_ATOMIC(atomicXor, 0, old ^ value, std::type_identity_t<T> value)
WARPSWEEP_ATOMIC(atomicInc, 0, old >= limit ? 0 : old + 1, std::type_identity_t<T> limit)
WARPSWEEP_ATOMIC(atomicDec, 0, old == 0 || old > limit ? limit : old - 1, std::type_identity_t<T> limit)
WARPSWEEP_ATOMIC(atomicCAS, 0, old == compare ? value : old, std::type_identity_t<T> compare,
                 std::type_identity_t<T> value)

#undef WARPSWEEP_ATOMIC
#undef WARPSWEEP_ATOMIC_AS

WARPSWEEP_UNTRACED inline void __threadfence() { ws_emulator_table->fence(); }
WARPSWEEP_UNTRACED inline void __threadfence_block() { ws_emulator_table->fence(); }
WARPSWEEP_UNTRACED inline void __threadfence_system() { ws_emulator_table->fence(); }
WARPSWEEP_UNTRACED inline void __nanosleep(unsigned /*nanoseconds*/) {}
