// quicksort.sort_pairs: the sort, with a value for each key. Pairs with equal keys may come out in any order.
#pragma once

#include <cub/device/device_merge_sort.cuh>
#include <cub/device/device_radix_sort.cuh>
#include <string>
#include <warpsweep/plugin.cuh>

#include "sort_keys.cuh"
#include "sort_tuned.cuh"

namespace quicksort {

// The value at place i of the input is i * scramble. So values are in no order, and each gives its place back.
constexpr unsigned scramble = 0x9e3779b1, unscramble = 0x0e8b2f51;
static_assert(scramble * unscramble == 1);

// A value is right if it came in with the key that it now stands beside, and stands nowhere else. `seen` has a bit for
// each place of the input, and then a word that counts the values that are not right.
static __global__ void count_stray_values(const unsigned* keys_in, PairArrays out, unsigned n, unsigned* seen) {
  const size_t i = ws::thread_index();
  if (i >= n) return;
  const unsigned place = out.values[i] * unscramble;
  const unsigned bit = 1U << place % 32;
  if (place >= n || keys_in[place] != out.keys[i] || (atomicOr(&seen[place / 32], bit) & bit) != 0)
    atomicAdd(&seen[ws::blocks_for(n, 32)], 1);
}

struct SortPairs {
  unsigned n = 1 << 22;
  Keys keys = Keys::uniform;
  unsigned ways = most_ways;
  ws::Buffer<unsigned> keys_in, values_in, keys_out, values_out, seen;
  TunedSort<Pair> tuned;

  static void describe(ws::Schema<SortPairs>& s) {
    using Self = SortPairs;
    s.name("quicksort.sort_pairs", "sorts u32 keys, each with a u32 value, into two other vectors");
    s.param("n", &Self::n, "pairs").min(1).max(1U << 31);
    describe_keys(s, &Self::keys);
    const auto ways = s.knob("ways", &Self::ways, "the most buckets that a level cuts a range into")
                          .choices({4, 8, 16, 32, 64, 128, 256});
    s.variant("tuned", &Self::run_tuned, "quicksort.sort's, which is not stable")
        .own_shape()
        .knob(ways)
        .prepare(&Self::prepare_tuned)
        .timeline();
    s.library("cub_merge", &Self::call_cub_merge, "CUB's merge sort, which is stable");
    s.library("cub_radix", &Self::call_cub_radix, "CUB's radix sort, which is stable");
  }

  void setup(ws::Setup& s) {
    const ws::Values<unsigned> in_order = keys_in_order<unsigned>(keys, n, s.seed());
    keys_in = s.input("keys_in", arranged(keys, in_order, s));
    values_in = s.input("values_in", ws::Values<unsigned>(n, [](size_t i) { return unsigned(i) * scramble; }));
    keys_out = s.output<unsigned>("keys_out", n);
    values_out = s.output<unsigned>("values_out", n);
    seen = s.scratch<unsigned>("seen", ws::blocks_for(n, 32) + 1);
    s.work({.items = n});
    s.expect(keys_out, in_order, ws::exactly);
    s.check(values_out, [this](ws::Launch& launch) { check_values(launch); });
  }

  void check_values(ws::Launch& launch) const {
    launch.zero(seen);
    launch.with(ws::blocks_for(n, 256), 256)(count_stray_values, keys_in.data(), out(), n, seen.data());
    if (const unsigned strays = launch.read(seen.subspan(seen.size() - 1, 1))[0]; strays > 0)
      throw ws::Wrong("output `values_out` has " + std::to_string(strays) +
                      " values that are repeated, or beside another's key");
  }

  [[nodiscard]] PairArrays out() const { return {keys_out.data(), values_out.data()}; }
  void prepare_tuned(ws::Setup& s) { tuned.prepare(s, {keys_in.data(), values_in.data()}, out(), n, ways); }
  void run_tuned(ws::Launch& launch) const { tuned(launch); }

  cudaError_t call_cub_merge(void* workspace, size_t& bytes, cudaStream_t stream) const {
    return cub::DeviceMergeSort::SortPairsCopy(workspace, bytes, keys_in.data(), values_in.data(), keys_out.data(),
                                               values_out.data(), n, ::cuda::std::less<unsigned>{}, stream);
  }
  cudaError_t call_cub_radix(void* workspace, size_t& bytes, cudaStream_t stream) const {
    return cub::DeviceRadixSort::SortPairs(workspace, bytes, keys_in.data(), keys_out.data(), values_in.data(),
                                           values_out.data(), n, 0, 32, stream);
  }
};

}  // namespace quicksort
