// Random numbers that are the same with every standard library, as those of <random>'s distributions are not.
#pragma once

#include <utility>
#include <vector>

#include "model/statistics.hpp"

namespace warpsweep {

class Random {
 public:
  explicit Random(uint64_t seed) : seed_(seed) {}

  uint32_t below(uint64_t count) { return static_cast<uint32_t>(random_bits(seed_, drawn_++) % count); }

  template <class T>
  void shuffle(std::vector<T>& items, size_t first = 0) {
    for (size_t i = first; i + 1 < items.size(); ++i) std::swap(items[i], items[i + below(items.size() - i)]);
  }

 private:
  uint64_t seed_;
  uint64_t drawn_ = 0;
};

}  // namespace warpsweep
