// A warp's registers: each holds one value for every lane.
#pragma once

#include <bit>
#include <cstring>
#include <vector>

#include "emulator/findings/finding.hpp"

namespace warpsweep::emulator {

using LaneMask = uint32_t;
constexpr LaneMask all_lanes = ~0U;

template <class T>
using Lanes = std::array<T, warp_size>;

// Compilers vectorise a lookup in this table, but not a shift by the lane's number.
constexpr Lanes<LaneMask> lane_bits = [] {
  Lanes<LaneMask> bits{};
  for (unsigned lane = 0; lane < warp_size; ++lane) bits[lane] = 1U << lane;
  return bits;
}();

inline unsigned first_lane(LaneMask lanes) { return static_cast<unsigned>(std::countr_zero(lanes)); }
inline bool has_lane(LaneMask lanes, unsigned lane) { return (lanes & lane_bits[lane]) != 0; }

template <class Visit>
void for_each_lane(LaneMask lanes, const Visit& visit) {
  for (; lanes != 0; lanes &= lanes - 1) visit(first_lane(lanes));
}

// for_each_lane, unrolled for a full warp. It makes more code, so it is for the hottest loops.
template <class Visit>
void for_each_lane_quickly(LaneMask lanes, const Visit& visit) {
  if (lanes != all_lanes) return for_each_lane(lanes, visit);
#pragma GCC unroll 8
  for (unsigned lane = 0; lane < warp_size; ++lane) visit(lane);
}

template <class Test>
LaneMask lanes_where(const Test& holds) {
  LaneMask lanes = 0;
  for (unsigned lane = 0; lane < warp_size; ++lane) lanes |= lane_bits[lane] & -static_cast<LaneMask>(holds(lane));
  return lanes;
}

// Where a register or a constant is kept. A 64-bit value is wide, and takes two rows. Any other slot has 32 bits for
// each lane, and the bits above a narrower value may hold anything. A predicate is 0 or 1.
struct Slot {
  uint32_t row = 0;
  bool is_wide = false;
};

// Stores each slot's 32 lanes side by side, so that loops over the lanes vectorise. No bounds are checked.
class Registers {
 public:
  explicit Registers(uint32_t rows) : rows_(rows) {}

  // `Word` must have the slot's width.
  template <class Word>
  [[nodiscard]] Word at(Slot slot, unsigned lane) const {
    Word word;
    std::memcpy(&word, reinterpret_cast<const std::byte*>(&rows_[slot.row]) + lane * sizeof word, sizeof word);
    return word;
  }
  template <class Word>
  void write(Slot slot, const Lanes<Word>& words, LaneMask lanes) {
    if (lanes == all_lanes) {
      std::memcpy(&rows_[slot.row], words.data(), sizeof words);
      return;
    }
    Lanes<Word> blended;
    for (unsigned lane = 0; lane < warp_size; ++lane) {
      const Word taken = -static_cast<Word>(has_lane(lanes, lane));
      blended[lane] = (words[lane] & taken) | (at<Word>(slot, lane) & ~taken);
    }
    std::memcpy(&rows_[slot.row], blended.data(), sizeof blended);
  }

  // `get`, `set` and `fill` take a slot of either width.
  [[nodiscard]] uint64_t get(Slot slot, unsigned lane) const {
    return slot.is_wide ? at<uint64_t>(slot, lane) : at<uint32_t>(slot, lane);
  }
  void set(Slot slot, unsigned lane, uint64_t value) {
    auto* start = reinterpret_cast<std::byte*>(&rows_[slot.row]);
    if (slot.is_wide) {
      std::memcpy(start + lane * sizeof(uint64_t), &value, sizeof(uint64_t));
    } else {
      std::memcpy(start + lane * sizeof(uint32_t), &value, sizeof(uint32_t));
    }
  }
  void fill(Slot slot, uint64_t value, LaneMask lanes) {
    const auto fill_with = [&]<class Word>(Word word) {
      Lanes<Word> words;
      words.fill(word);
      write(slot, words, lanes);
    };
    slot.is_wide ? fill_with(value) : fill_with(static_cast<uint32_t>(value));
  }

  [[nodiscard]] LaneMask lanes_with(Slot predicate) const {
    return lanes_where([&](unsigned lane) { return at<uint32_t>(predicate, lane) != 0; });
  }

 private:
  struct alignas(64) Row {
    Lanes<uint32_t> words;
  };
  std::vector<Row> rows_;
};

}  // namespace warpsweep::emulator
