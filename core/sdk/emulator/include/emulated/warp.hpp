// Barriers, shuffles, votes and warp reductions.
#pragma once

#include <type_traits>

#include "keywords.hpp"

namespace ws::emulated {

WARPSWEEP_UNTRACED inline unsigned lane() {
  return ((threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x) % 32;
}

template <class T>
union Bits {
  static_assert(std::is_arithmetic_v<T> && sizeof(T) <= 8, "a warp exchanges only plain numbers");
  uint64_t bits;
  T value;
};

// What each lane of `mask` offered.
template <class T>
struct Exchange {
  WARPSWEEP_UNTRACED Exchange(const void* pc, unsigned lanes, T value) : mask(lanes) {
    Bits<T> mine{0};
    mine.value = value;
    values = ws_emulator_table->exchange(pc, &mask, mine.bits);
  }
  [[nodiscard]] WARPSWEEP_UNTRACED bool has(unsigned lane) const { return (mask >> lane & 1) != 0; }
  // A lane outside the mask gives an undefined value on a GPU, and poison here.
  [[nodiscard]] WARPSWEEP_UNTRACED T from(unsigned other) const {
    return Bits<T>{has(other) ? values[other] : ~uint64_t{0}}.value;
  }
  [[nodiscard]] WARPSWEEP_UNTRACED unsigned lanes_like(unsigned model) const {
    unsigned alike = 0;
    for (unsigned other = 0; other < 32; ++other)
      alike |= unsigned(has(other) && values[other] == values[model]) << other;
    return alike;
  }

  uint32_t mask;
  const uint64_t* values;
};

WARPSWEEP_UNTRACED inline unsigned ballot(const void* pc, unsigned mask, bool predicate) {
  const Exchange<bool> all(pc, mask, predicate);
  return predicate ? all.lanes_like(lane()) : all.mask & ~all.lanes_like(lane());
}

}  // namespace ws::emulated

#define WARPSWEEP_PC __builtin_return_address(0)

WARPSWEEP_UNTRACED inline void __syncthreads() { ws_emulator_table->barrier(WARPSWEEP_PC, 0); }
WARPSWEEP_UNTRACED inline int __syncthreads_count(int predicate) {
  return int(ws_emulator_table->barrier(WARPSWEEP_PC, predicate));
}
WARPSWEEP_UNTRACED inline int __syncthreads_or(int predicate) {
  return int(ws_emulator_table->barrier(WARPSWEEP_PC, predicate) != 0);
}
WARPSWEEP_UNTRACED inline int __syncthreads_and(int predicate) {
  return int(ws_emulator_table->barrier(WARPSWEEP_PC, int(predicate == 0)) == 0);
}

WARPSWEEP_UNTRACED inline void __syncwarp(unsigned mask = ~0U) { ws_emulator_table->exchange(WARPSWEEP_PC, &mask, 0); }
WARPSWEEP_UNTRACED inline unsigned __activemask() { return ws_emulator_table->active_mask(WARPSWEEP_CALLER); }

WARPSWEEP_UNTRACED inline unsigned __ballot_sync(unsigned mask, int predicate) {
  return ws::emulated::ballot(WARPSWEEP_PC, mask, predicate != 0);
}
WARPSWEEP_UNTRACED inline int __any_sync(unsigned mask, int predicate) {
  return int(ws::emulated::ballot(WARPSWEEP_PC, mask, predicate != 0) != 0);
}
WARPSWEEP_UNTRACED inline int __all_sync(unsigned mask, int predicate) {
  return int(ws::emulated::ballot(WARPSWEEP_PC, mask, predicate == 0) == 0);
}

template <class T>
WARPSWEEP_UNTRACED unsigned __match_any_sync(unsigned mask, T value) {
  return ws::emulated::Exchange<T>(WARPSWEEP_PC, mask, value).lanes_like(ws::emulated::lane());
}

template <class T>
WARPSWEEP_UNTRACED unsigned __match_all_sync(unsigned mask, T value, int* all_alike) {
  const ws::emulated::Exchange<T> all(WARPSWEEP_PC, mask, value);
  *all_alike = int(all.lanes_like(ws::emulated::lane()) == all.mask);
  return *all_alike != 0 ? mask : 0;
}

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names.
// `source` is the lane to read, in terms of this lane (`me`) and the first and last of its segment.
#define WARPSWEEP_SHUFFLE(name, Operand, source)                                       \
  template <class T>                                                                   \
  WARPSWEEP_UNTRACED T name(unsigned mask, T value, Operand operand, int width = 32) { \
    const auto by = static_cast<unsigned>(operand);                                    \
    const unsigned me = ws::emulated::lane();                                          \
    [[maybe_unused]] const unsigned first = me & ~unsigned(width - 1);                 \
    [[maybe_unused]] const unsigned last = first + unsigned(width - 1);                \
    return ws::emulated::Exchange<T>(WARPSWEEP_PC, mask, value).from(source);          \
  }

// `combined` is in terms of the `total` so far and the next lane's value, `other`.
#define WARPSWEEP_REDUCTION(name, combined)                                \
  template <class T>                                                       \
  WARPSWEEP_UNTRACED T name(unsigned mask, T value) {                      \
    const ws::emulated::Exchange<T> all(WARPSWEEP_PC, mask, value);        \
    T total = value;                                                       \
    for (unsigned lane = 0; lane < 32; ++lane) {                           \
      const T other = all.from(lane);                                      \
      if (all.has(lane) && lane != ws::emulated::lane()) total = combined; \
    }                                                                      \
    return total;                                                          \
  }
// NOLINTEND(bugprone-macro-parentheses)

WARPSWEEP_SHUFFLE(__shfl_sync, int, first + by % unsigned(width))
WARPSWEEP_SHUFFLE(__shfl_up_sync, unsigned, by <= me - first ? me - by : me)
WARPSWEEP_SHUFFLE(__shfl_down_sync, unsigned, by <= last - me ? me + by : me)
WARPSWEEP_SHUFFLE(__shfl_xor_sync, int, (me ^ by) <= last ? me ^ by : me)

WARPSWEEP_REDUCTION(__reduce_add_sync, total + other)
WARPSWEEP_REDUCTION(__reduce_min_sync, other < total ? other : total)
WARPSWEEP_REDUCTION(__reduce_max_sync, other > total ? other : total)
WARPSWEEP_REDUCTION(__reduce_and_sync, (total & other))
WARPSWEEP_REDUCTION(__reduce_or_sync, total | other)
WARPSWEEP_REDUCTION(__reduce_xor_sync, total ^ other)

#undef WARPSWEEP_REDUCTION
#undef WARPSWEEP_SHUFFLE
#undef WARPSWEEP_PC
