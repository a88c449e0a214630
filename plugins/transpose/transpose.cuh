// Matrix transpose, as a ladder: direct.cuh, then tiled.cuh, then tuned.cuh, with staged.cuh for small elements.
#pragma once

#include <limits>
#include <optional>
#include <type_traits>
#include <warpsweep/plugin.cuh>

#include "../common/cublas.cuh"
#include "direct.cuh"
#include "tiled.cuh"
#include "tuned.cuh"

namespace transpose {

template <class T>
struct Transpose {
  size_t rows = 4096, cols = 4096;
  ws::Buffer<T> in, out;

  static void describe(ws::Schema<Transpose>& s) {
    using Self = Transpose;
    constexpr size_t longest = std::numeric_limits<int>::max();  // cuBLAS takes ints.
    s.name("transpose", "transposes a row-major matrix").dtype(T{});
    s.param("rows", &Self::rows, "rows of the input").min(1).max(longest);
    s.param("cols", &Self::cols, "columns of the input").min(1).max(longest);

    s.variant("copy", &Self::run<copy<T>>, "no transpose, one element a thread")
        .covers(&Self::over_input)
        .block(32, 32)
        .yardstick()
        .prepare(&Self::expect_copy);
    s.variant("read_coalesced", &Self::run<read_coalesced<T>>, "reads along rows, writes across them")
        .covers(&Self::over_input)
        .block(32, 32);
    s.variant("write_coalesced", &Self::run<write_coalesced<T>>, "reads across rows, writes along them")
        .covers(&Self::over_output)
        .block(32, 32);
    s.variant("ldg", &Self::run<ldg<T>>, "write_coalesced, through the read-only cache")
        .covers(&Self::over_output)
        .block(32, 32);
    s.variant("tiled", &Self::run<tiled<T, Plain>>, "a shared 32x32 tile, with bank conflicts")
        .covers(&Self::over_tiles)
        .block(32, 8);
    s.variant("padded", &Self::run<tiled<T, Padded>>, "the tile padded: no conflicts")
        .covers(&Self::over_tiles)
        .block(32, 8);
    s.variant("swizzled", &Self::run<tiled<T, Swizzled>>, "the tile swizzled: no conflicts, no padding")
        .covers(&Self::over_tiles)
        .block(32, 8);
    s.variant("tuned", &Self::run_tuned, "larger tiles, more loads in flight").own_shape();
    s.variant("cublas", WARPSWEEP_GPU_ONLY(&Self::run_cublas), "cuBLAS geam")
        .own_shape()
        .prepare(WARPSWEEP_GPU_ONLY(&Self::open_cublas))
        .release(WARPSWEEP_GPU_ONLY(&Self::close_cublas));
    s.variant("memcpy", &Self::run_memcpy, "a device copy of the same bytes: the ceiling")
        .own_shape()
        .yardstick()
        .prepare(&Self::expect_copy);
  }

  void setup(ws::Setup& s) {
    const size_t count = rows * cols;
    in = s.input("in", s.random<T>(count));
    out = s.output<T>("out", count);
    s.work({.items = count, .bytes = 2 * count * sizeof(T)});
    const auto transposed = [&](size_t i) { return in.initial[i % rows * cols + i / rows]; };
    s.expect(out, transposed, ws::exactly);
  }
  void expect_copy(ws::Setup& s) { s.expect(out, in.initial, ws::exactly); }

  static ws::Shape cover(size_t width, size_t height, dim3 block) {
    ws::skip_unless(block.z == 1, "the block must be flat");
    return {{ws::blocks_for(width, block.x), ws::blocks_for(height, block.y)}};
  }
  [[nodiscard]] ws::Shape over_input(dim3 block) const { return cover(cols, rows, block); }
  [[nodiscard]] ws::Shape over_output(dim3 block) const { return cover(rows, cols, block); }
  [[nodiscard]] ws::Shape over_tiles(dim3 block) const {
    ws::skip_unless(block.x == tile_side, "the block must be 32 threads wide, as 32x8 is");
    return cover(cols, rows, dim3(tile_side, tile_side, block.z));
  }

  template <auto Kernel>
  void run(ws::Launch& launch) {
    launch(Kernel, in.data(), out.data(), rows, cols);
  }
  void run_tuned(ws::Launch& launch) { launch_tuned(launch, in.data(), out.data(), rows, cols); }
  void run_memcpy(ws::Launch& launch) { launch.copy(out, in); }

  static constexpr bool has_cublas = std::is_floating_point_v<T>;
  std::optional<common::Cublas<std::conditional_t<has_cublas, T, float>>> cublas;
  void open_cublas(ws::Setup& s) {
    ws::skip_unless(has_cublas, "cuBLAS transposes only f32 and f64");
    cublas.emplace(s.launch().stream);
  }
  void close_cublas() { cublas.reset(); }
  void run_cublas(ws::Launch& /*launch*/) {
    if constexpr (has_cublas) cublas->transpose(in.data(), out.data(), int(rows), int(cols));
  }
};

}  // namespace transpose
