// reduction.sum, as a ladder: trees.cuh, then shuffles.cuh, then tuned.cuh.
#pragma once

#include <bit>
#include <cmath>
#include <cub/device/device_reduce.cuh>
#include <cub/iterator/cache_modified_input_iterator.cuh>
#include <limits>
#include <numeric>
#include <utility>
#include <vector>
#include <warpsweep/plugin.cuh>

#include "shuffles.cuh"
#include "trees.cuh"
#include "tuned.cuh"

namespace reduction {

template <class T>
struct Sum {
  size_t n = 1 << 24;
  ws::Buffer<T> in, total, block_sums, spare_sums;
  TunedSum<T> tuned;

  static void describe(ws::Schema<Sum>& s) {
    using Self = Sum;
    s.name("reduction.sum", "adds up a vector, to one value on the device").dtype(T{});
    s.param("n", &Self::n, "vector length").min(1);

    const auto tree = [&](const char* name, auto run, const char* help) {
      s.variant(name, run, help).covers(&Self::tree_shape).prepare(&Self::reserve_tree);
    };
    tree("divergent", &Self::run_tree<Divergent>, "a tree in which every 2^k-th thread works");
    tree("interleaved", &Self::run_tree<Interleaved>, "the first threads work, at a growing stride: bank conflicts");
    tree("sequential", &Self::run_tree<Sequential>, "halving: neither fault");
    s.variant("shuffle", &Self::run_shuffle, "many elements a thread, then shuffles")
        .any_grid(&Self::loop_shape)
        .prepare(&Self::reserve_grid);
    s.variant("atomic", &Self::run_atomic, "the same, and blocks add to the total").any_grid(&Self::loop_shape);
    s.variant("tuned", &Self::run_tuned, "one launch, the same bits on every run")
        .own_shape()
        .prepare(&Self::prepare_tuned);
    s.library("cub", &Self::call_cub, "CUB's device sum");
    s.library("cub_streaming", &Self::call_cub_streaming,
              "the same with streaming loads, which spare a cold cache's written lines");
  }

  // No tolerance both allows for the rounding of 2^28 floats and notices one block left out. So the terms are signed
  // whole numbers, as large as can be while a partial sum stays 13 standard deviations within what T holds
  // exactly: 2^24 for a float. Every order of adding then gives the same total.
  void setup(ws::Setup& s) {
    const auto largest =
        std::max<int64_t>(1, int64_t(std::ldexp(1 / std::sqrt(double(n)), std::numeric_limits<T>::digits - 3)));
    const ws::Values<int64_t> terms = s.random<int64_t>(n, -largest, largest);
    in = s.input("in", terms.as<T>());
    total = s.output<T>("total", 1);
    s.work({.items = n, .bytes = n * sizeof(T), .flops = n});
    const std::vector<int64_t> sums = s.in_pieces(n, [&](size_t first, size_t end) {
      int64_t sum = 0;
      for (size_t i = first; i < end; ++i) sum += terms[i];
      return sum;
    });
    s.expect(total, std::vector{T(std::reduce(sums.begin(), sums.end()))}, ws::exactly);
  }

  [[nodiscard]] ws::Shape tree_shape(dim3 block) const {
    const size_t threads = ws::threads_in(block);
    ws::skip_unless(threads > 1 && std::has_single_bit(threads), "the block must be a power of two, from 2 up");
    return {.grid = ws::blocks_for(n, threads), .shared_bytes = threads * sizeof(T)};
  }
  void reserve_tree(ws::Setup& s) {
    const size_t threads = ws::threads_in(s.launch().block);
    block_sums = s.scratch<T>("block_sums", ws::blocks_for(n, threads));
    spare_sums = s.scratch<T>("spare_sums", ws::blocks_for(block_sums.size(), threads));
  }
  template <class Tree>
  void run_tree(ws::Launch& launch) {
    ws::Launch pass = launch;
    const T* from = in.data();
    T* to = block_sums.data();
    T* spare = spare_sums.data();
    const size_t threads = ws::threads_in(launch.block);
    size_t count = n;
    while (count > threads) {
      pass(sum_by_tree<T, Tree>, from, count, to);
      count = ws::blocks_for(count, threads);
      pass = launch.with(ws::blocks_for(count, threads), launch.block, launch.shared_bytes);
      from = to;
      std::swap(to, spare);
    }
    pass(sum_by_tree<T, Tree>, from, count, total.data());
  }

  [[nodiscard]] ws::Shape loop_shape(dim3 block) const {
    constexpr size_t per_thread = 64;
    ws::skip_unless(ws::threads_in(block) % 32 == 0, "the block must be whole warps, a multiple of 32 threads");
    return {ws::blocks_for(n, per_thread * ws::threads_in(block))};
  }
  void reserve_grid(ws::Setup& s) { block_sums = s.scratch<T>("block_sums", ws::blocks_in(s.launch().grid)); }
  void run_shuffle(ws::Launch& launch) {
    launch(sum_by_shuffles<T>, in.data(), n, block_sums.data());
    launch.with(1, launch.block)(sum_by_shuffles<T>, block_sums.data(), block_sums.size(), total.data());
  }
  void run_atomic(ws::Launch& launch) {
    launch.zero(total);
    launch(sum_by_atomics<T>, in.data(), n, total.data());
  }

  void prepare_tuned(ws::Setup& s) { tuned.prepare(s, n); }
  void run_tuned(ws::Launch& launch) { tuned(launch, in, total.data()); }

  // CUB is faster with a 32-bit count, where that will do.
  cudaError_t call_cub(void* workspace, size_t& bytes, cudaStream_t stream) {
    if (n > UINT32_MAX) return cub::DeviceReduce::Sum(workspace, bytes, in.data(), total.data(), n, stream);
    return cub::DeviceReduce::Sum(workspace, bytes, in.data(), total.data(), uint32_t(n), stream);
  }
  cudaError_t call_cub_streaming(void* workspace, size_t& bytes, cudaStream_t stream) {
    const cub::CacheModifiedInputIterator<cub::LOAD_CS, T> streaming(in.data());
    return cub::DeviceReduce::Sum(workspace, bytes, streaming, total.data(), n, stream);
  }
};

}  // namespace reduction
