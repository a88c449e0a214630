// quicksort.sort, as a ladder: sort_recursive.cu, then sort_levels.cuh, then sort_tuned.cuh.
#pragma once

#include <cub/device/device_merge_sort.cuh>
#include <cub/device/device_radix_sort.cuh>
#include <warpsweep/plugin.cuh>

#include "sort_keys.cuh"
#include "sort_levels.cuh"
#include "sort_recursive.cuh"
#include "sort_tuned.cuh"

namespace quicksort {

template <class T>
struct Sort {
  unsigned n = 1 << 22;
  Keys keys = Keys::uniform;
  unsigned ways = most_ways;
  ws::Buffer<T> in, out, spare;
  LevelSort<T> levels;
  TunedSort<T> tuned;

  static void describe(ws::Schema<Sort>& s) {
    using Self = Sort;
    s.name("quicksort.sort", "sorts keys into another vector").dtype(T{});
    s.param("n", &Self::n, "keys").min(1).max(1U << 31);
    describe_keys(s, &Self::keys);
    const auto ways = s.knob("ways", &Self::ways, "the most buckets that a level cuts a range into")
                          .choices({4, 8, 16, 32, 64, 128, 256});

    s.variant("flag_scan_scatter", &Self::run_levels, "all open ranges partitioned together, level by level")
        .covers(&Self::over_keys)
        .prepare(&Self::prepare_levels)
        .waits_on_host();
    s.variant("recursive", WARPSWEEP_GPU_ONLY(&Self::run_recursive), "kernels launch kernels")
        .own_shape()
        .prepare(&Self::reserve_spare);
    s.variant("tuned", &Self::run_tuned, "many pivots a level, comparisons only")
        .own_shape()
        .knob(ways)
        .prepare(&Self::prepare_tuned)
        .timeline();
    s.library("cub_merge", &Self::call_cub_merge, "CUB's merge sort, which also compares");
    s.library("cub_radix", &Self::call_cub_radix, "CUB's radix sort, which reads the keys' bits");
  }

  void setup(ws::Setup& s) {
    const ws::Values<T> in_order = keys_in_order<T>(keys, n, s.seed());
    in = s.input("in", arranged(keys, in_order, s));
    out = s.output<T>("out", n);
    s.work({.items = n});
    s.expect(out, in_order, ws::exactly);
  }

  [[nodiscard]] ws::Shape over_keys(dim3 block) const { return scan_shape(n, block); }
  void prepare_levels(ws::Setup& s) { levels.prepare(s, n); }
  void run_levels(ws::Launch& launch) const { levels(launch, in.data(), out.data(), n); }

  void reserve_spare(ws::Setup& s) { spare = s.scratch<T>("spare", n); }

  void prepare_tuned(ws::Setup& s) { tuned.prepare(s, in.data(), out.data(), n, ways); }
  void run_tuned(ws::Launch& launch) const { tuned(launch); }

  void run_recursive(ws::Launch& launch) const { sort_recursively(launch, in.data(), out.data(), spare.data(), n); }

  cudaError_t call_cub_merge(void* workspace, size_t& bytes, cudaStream_t stream) const {
    return cub::DeviceMergeSort::SortKeysCopy(workspace, bytes, in.data(), out.data(), n, ::cuda::std::less<T>{},
                                              stream);
  }
  cudaError_t call_cub_radix(void* workspace, size_t& bytes, cudaStream_t stream) const {
    return cub::DeviceRadixSort::SortKeys(workspace, bytes, in.data(), out.data(), n, 0, 8 * sizeof(T), stream);
  }
};

}  // namespace quicksort
