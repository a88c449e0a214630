// Quicksort breadth first, with a thread for each key. At each level every open range is cut round its pivot by one
// flag, one scan and one scatter over the whole vector. Keys equal to the pivot stay in the middle and are done, so
// repeats cannot make it quadratic. Each level moves every key and more, and there are some 2 log2(n) of them.
#pragma once

#include <utility>
#include <warpsweep/plugin.cuh>

#include "pivot.cuh"
#include "scan_hierarchical.cuh"

namespace quicksort {

// A range is open while it is longer than this.
constexpr unsigned closed_size = 32;

// Two counts in one word, so that one scan sums both.
constexpr uint64_t one_below = 1, one_above = uint64_t{1} << 32;
__device__ inline unsigned count_below(uint64_t counts) { return unsigned(counts); }
__device__ inline unsigned count_above(uint64_t counts) { return unsigned(counts >> 32); }

// ranges[i] is the range that place i lies in.
static __global__ void open_whole(Range* ranges, unsigned n) {
  if (const size_t i = ws::thread_index(); i < n) ranges[i] = {0, n};
}

template <class T>
__global__ void flag_sides(const T* keys, const Range* ranges, unsigned n, uint64_t* flags) {
  const size_t i = ws::thread_index();
  if (i >= n) return;
  const Range range = ranges[i];
  const T key = keys[i];
  const T pivot = range.size() > closed_size ? median_of_three(keys, range) : key;
  flags[i] = key < pivot ? one_below : pivot < key ? one_above : 0;
}

template <class T>
__global__ void scatter_sides(const T* from, T* to, Range* ranges, unsigned n, const uint64_t* sums,
                              unsigned* any_open) {
  if (ws::thread_index() >= n) return;
  const auto i = unsigned(ws::thread_index());
  const Range range = ranges[i];
  if (range.size() <= closed_size) {
    to[i] = from[i];
    return;
  }
  const uint64_t outside = range.begin > 0 ? sums[range.begin - 1] : 0;
  const uint64_t all = sums[range.end - 1] - outside;
  const uint64_t earlier = i > range.begin ? sums[i - 1] - outside : 0;
  const uint64_t flag = sums[i] - outside - earlier;
  const Range below{range.begin, range.begin + count_below(all)};
  const Range above{range.end - count_above(all), range.end};

  const unsigned earlier_equal = i - range.begin - count_below(earlier) - count_above(earlier);
  const unsigned place = flag == one_below   ? below.begin + count_below(earlier)
                         : flag == one_above ? above.begin + count_above(earlier)
                                             : below.end + earlier_equal;
  to[place] = from[i];

  const Range next = i < below.end ? below : i >= above.begin ? above : Range{i, i + 1};
  ranges[i] = next;
  if (i == next.begin && next.size() > closed_size) *any_open = 1;
}

// In a short range, a key's place is the number of keys that belong before it.
template <class T>
__global__ void rank_in_range(const T* from, T* to, const Range* ranges, unsigned n) {
  const size_t i = ws::thread_index();
  if (i >= n) return;
  const Range range = ranges[i];
  const T key = from[i];
  unsigned place = range.begin;
  for (unsigned other = range.begin; other < range.end; ++other) {
    const T rival = from[other];
    if (other < i ? !(key < rival) : rival < key) ++place;
  }
  to[place] = key;
}

template <class T>
class LevelSort {
 public:
  void prepare(ws::Setup& s, size_t n) {
    for (ws::Buffer<T>& spare : spares_) spare = s.scratch<T>("spare", n);
    ranges_ = s.scratch<Range>("ranges", n);
    sums_ = s.scratch<uint64_t>("sums", n);
    any_open_ = s.scratch<unsigned>("any_open", 1);
    scan_.prepare(s, n);
  }

  // The host must learn after each level whether another is needed.
  void operator()(const ws::Launch& launch, const T* in, T* out, unsigned n) const {
    launch(open_whole, ranges_.data(), n);
    const T* from = in;
    bool open = n > closed_size;
    for (unsigned level = 0; open; ++level) {
      T* to = spares_[level % 2].data();
      launch.zero(any_open_);
      launch(flag_sides<T>, from, ranges_.data(), n, sums_.data());
      scan_(launch, sums_.data(), sums_.data());
      launch.as_main()(scatter_sides<T>, from, to, ranges_.data(), n, sums_.data(), any_open_.data());
      from = to;
      open = launch.read(any_open_)[0] != 0;
    }
    launch(rank_in_range<T>, from, out, ranges_.data(), n);
  }

 private:
  ws::Buffer<T> spares_[2];
  ws::Buffer<Range> ranges_;
  ws::Buffer<uint64_t> sums_;
  ws::Buffer<unsigned> any_open_;
  HierarchicalScan<uint64_t> scan_;
};

}  // namespace quicksort
