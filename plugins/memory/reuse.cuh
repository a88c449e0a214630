// memory.reuse: what tiling gains, in a matrix product.
#pragma once

#include <array>
#include <optional>
#include <vector>
#include <warpsweep/plugin.cuh>

#include "../common/cublas.cuh"
#include "reuse_kernels.cuh"
#include "reuse_tilings.cuh"

namespace memory {

struct Reuse {
  size_t n = 2048;
  unsigned tile = 16;
  ws::Buffer<float> a, b, c;

  static void describe(ws::Schema<Reuse>& s) {
    s.name("memory.reuse", "multiplies two square matrices");
    s.param("n", &Reuse::n, "side of a matrix").min(1).max(1 << 16);
    const auto tile = s.knob("tile", &Reuse::tile, "side of a shared tile, and of the block").choices({8, 16, 32});

    s.variant("naive", &Reuse::run_naive, "straight from global memory").covers(&Reuse::over_product).block(32, 8);
    s.variant("tiled", &Reuse::run_tiled, "tiles in shared memory").own_shape().knob(tile);
    s.variant("prefetched", &Reuse::run_prefetched, "register tiles, and the next tile loaded during this one")
        .own_shape();
    s.variant("tuned", &Reuse::run_tuned, "larger patches, and several stages of asynchronous copies").own_shape();
    s.variant("cublas", WARPSWEEP_GPU_ONLY(&Reuse::run_cublas), "cuBLAS gemm, with no tensor cores")
        .own_shape()
        .prepare(WARPSWEEP_GPU_ONLY(&Reuse::open_cublas))
        .release(WARPSWEEP_GPU_ONLY(&Reuse::close_cublas));
  }

  // A reference of n^3 steps would take the host minutes. So b is u1 v1' + u2 v2', for random vectors, and the
  // product is (a u1) v1' + (a u2) v2'. All are small whole numbers, so it is exact in any order.
  void setup(ws::Setup& s) {
    const auto small = [&](size_t count) { return s.random<int>(count, -7, 7).as<float>(); };
    const std::array u{small(n).to_vector(), small(n).to_vector()};
    const std::array v{small(n).to_vector(), small(n).to_vector()};
    a = s.input("a", s.random<int>(n * n, 1, 2).as<float>());
    b = s.input("b", ws::Values<float>(n * n, [u, v, n = n](size_t i) {
                  return u[0][i / n] * v[0][i % n] + u[1][i / n] * v[1][i % n];
                }));
    c = s.output<float>("c", n * n);
    s.work({.items = n * n, .flops = 2 * n * n * n});

    const auto row_times_u = [&](size_t row, size_t /*end*/) {
      std::array<float, 2> sums{};
      for (size_t k = 0; k < n; ++k) {
        for (size_t term = 0; term < 2; ++term) sums[term] += a.initial[row * n + k] * u[term][k];
      }
      return sums;
    };
    const auto au = s.in_pieces(n, row_times_u, 1);
    const auto product = [&](size_t i) { return au[i / n][0] * v[0][i % n] + au[i / n][1] * v[1][i % n]; };
    s.expect(c, product, ws::exactly);
  }

  [[nodiscard]] ws::Grid tiles_of(size_t width, size_t height) const {
    return {ws::blocks_for(n, width), ws::blocks_for(n, height)};
  }
  [[nodiscard]] ws::Shape over_product(dim3 block) const {
    ws::skip_unless(block.z == 1, "the block must be flat");
    return {tiles_of(block.x, block.y)};
  }

  void run_naive(ws::Launch& launch) { launch(multiply_naive, a.data(), b.data(), c.data(), n); }
  void run_tiled(ws::Launch& launch) {
    ws::pick<8U, 16U, 32U>(tile, [&](auto side) {
      launch.with(tiles_of(tile, tile), dim3(tile, tile))(multiply_tiled<side()>, a.data(), b.data(), c.data(), n);
    });
  }
  void run_prefetched(ws::Launch& launch) {
    const dim3 block(patch_threads, patch_threads);
    launch.with(tiles_of(patch_tile, patch_tile), block)(multiply_prefetched, a.data(), b.data(), c.data(), n);
  }

  void run_tiling(ws::Launch& launch, size_t chosen) {
    size_t index = 0;
    for_each_tiling(n, [&]<class T>(Rated<T> /*rated*/) {
      if (index++ != chosen) return;
      launch.with(ws::blocks_for(n, T::rows) * ws::blocks_for(n, T::cols), T::threads, T::shared_bytes)(
          multiply_tuned<T>, a.data(), b.data(), c.data(), unsigned(n));
    });
  }
  void run_tuned(ws::Launch& launch) { run_tiling(launch, quickest_tiling(n, launch.device())); }

  std::optional<common::Cublas<float>> cublas;
  void open_cublas(ws::Setup& s) { cublas.emplace(s.launch().stream); }
  void close_cublas() { cublas.reset(); }
  void run_cublas(ws::Launch& /*launch*/) { cublas->multiply(a.data(), b.data(), c.data(), int(n)); }
};

}  // namespace memory
