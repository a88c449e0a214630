// The tilings that memory.reuse's `tuned` has, and how it chooses among them. Larger tiles are faster, but waste more
// at the matrix's edge and in the last round of blocks.
#pragma once

#include <algorithm>
#include <cmath>
#include <tuple>
#include <vector>
#include <warpsweep/plugin.cuh>

#include "reuse_tuned.cuh"

namespace memory {

// A tiling with what an H100 showed of it.
template <class T>
struct Rated {
  double rate;         // About its TFLOP/s with no waste. Only the ratios of rates matter.
  unsigned group = 1;  // A multiprocessor takes as long for one more block as for so many more.

  [[nodiscard]] double time(size_t n, const ws_device& device) const {
    if (T::shared_bytes > device.shared_bytes_per_block) return HUGE_VAL;
    const size_t blocks = ws::blocks_for(ws::blocks_for(n, T::rows) * ws::blocks_for(n, T::cols), device.sms);
    constexpr double busy_threads = 150;  // Fewer leave a multiprocessor's schedulers idle.
    const double rounds =
        blocks == 1 ? std::max(1.0, busy_threads / T::threads) : double(ws::blocks_for(blocks, group) * group);
    return rounds * T::rows * T::cols / rate;
  }
};

// The numbers are Tiling's parameters. The last four of each list have teams, for matrices with few tiles.
inline constexpr std::tuple tilings_if_four_divides_n{
    Rated<Tiling<128, 256, 16, 16, 8, 4, 3, 1, 4, 8, 1, true>>{52.7},
    Rated<Tiling<96, 256, 16, 12, 8, 4, 3, 1, 4, 8, 1, false>>{52.7},
    Rated<Tiling<64, 128, 16, 8, 8, 4, 2, 1, 4, 8, 3, false>>{49.8},
    Rated<Tiling<32, 128, 16, 8, 8, 4, 2, 1, 4, 8, 6, true>>{48, 2},
    Rated<Tiling<96, 64, 32, 12, 8, 4, 3, 2, 4, 8, 2, true, 2>>{46.8, 2},
    Rated<Tiling<80, 64, 32, 20, 4, 4, 3, 2, 4, 8, 1, false, 4>>{41},
    Rated<Tiling<48, 64, 32, 12, 8, 4, 3, 2, 4, 8, 2, true, 4>>{42.2, 2},
    Rated<Tiling<32, 64, 32, 8, 8, 4, 3, 2, 4, 8, 3, false, 4>>{40.3},
};
inline constexpr std::tuple tilings_for_any_n{
    Rated<Tiling<128, 256, 16, 16, 8, 4, 3, 1, 1, 8, 1, false>>{51.7},
    Rated<Tiling<96, 256, 16, 12, 8, 4, 3, 1, 1, 8, 1, false>>{51.2},
    Rated<Tiling<64, 128, 16, 8, 8, 4, 2, 1, 1, 8, 3, false>>{47.3},
    Rated<Tiling<32, 128, 16, 8, 8, 4, 2, 1, 1, 8, 6, true>>{45, 2},
    Rated<Tiling<96, 64, 16, 12, 8, 4, 3, 1, 1, 8, 3, true, 2>>{41.7},
    Rated<Tiling<80, 64, 32, 20, 4, 4, 3, 1, 1, 8, 1, false, 4>>{37},
    Rated<Tiling<48, 64, 32, 12, 4, 4, 3, 1, 1, 8, 2, false, 4>>{37.7},
    Rated<Tiling<32, 64, 32, 16, 4, 2, 3, 1, 1, 8, 2, false, 4>>{37.3},
};

// Calls `visit` with each Rated tiling that suits n.
template <class Visit>
void for_each_tiling(size_t n, Visit visit) {
  const auto visit_all = [&](auto... rated) { (visit(rated), ...); };
  n % 4 == 0 ? std::apply(visit_all, tilings_if_four_divides_n) : std::apply(visit_all, tilings_for_any_n);
}

// Which of those should be the quickest, counting from 0.
inline size_t quickest_tiling(size_t n, const ws_device& device) {
  std::vector<double> times;
  for_each_tiling(n, [&](auto rated) { times.push_back(rated.time(n, device)); });
  return size_t(std::ranges::min_element(times) - times.begin());
}

}  // namespace memory
