// c = a * b as in reuse_kernels.cuh, with three changes that leave little to issue but multiply-adds:
//  - A thread's patch of c is larger, and it reads shared memory 16 bytes at a time.
//  - Several stages of tiles are on their way at once, by asynchronous copies, and a stage takes one barrier.
//  - A thread reads its next operands while it multiplies the present ones, even across that barrier.
// Every size is a template parameter. experiments/tuning/product.yaml searches them.
#pragma once

#include <algorithm>

#include "../common/async_copy.cuh"

namespace memory {

template <unsigned Count>
using Floats = common::Run<float, Count>;

// A block makes Rows x Cols of c, and each of its threads PatchRows x PatchCols. A warp's lanes stand in LaneRows rows.
// A stage holds Depth columns of a and as many rows of b. One copy takes WidthA or WidthB floats, which must divide n.
// Consecutive blocks go down a band of Band tiles, so that those which run together share more in L2.
// The registers must leave room for Blocks blocks on a multiprocessor. A thread goes through its patch by rows, or
// ByCols. A small tile has too few patches to keep a multiprocessor busy, so the block may be several Teams. Each takes
// its share of every stage's Depth, for the whole tile, and their sums are added at the end.
template <unsigned Rows, unsigned Cols, unsigned Depth, unsigned PatchRows, unsigned PatchCols, unsigned LaneRows,
          unsigned Stages, unsigned WidthA, unsigned WidthB, unsigned Band, unsigned Blocks, bool ByCols,
          unsigned Teams = 1>
struct Tiling {
  static constexpr unsigned rows = Rows, cols = Cols, depth = Depth, patch_rows = PatchRows, patch_cols = PatchCols;
  static constexpr unsigned lane_rows = LaneRows, lane_cols = 32 / LaneRows, stages = Stages;
  static constexpr unsigned width_a = WidthA, width_b = WidthB, band = Band, blocks = Blocks;
  static constexpr bool by_cols = ByCols;
  static constexpr unsigned teams = Teams, team_threads = Rows / PatchRows * (Cols / PatchCols), steps = Depth / Teams;
  static constexpr unsigned threads = Teams * team_threads;

  // A stage of a is Depth / WidthA slices. A slice has one copy's floats from each row, and then padding that spreads
  // the copies of a warp over the banks.
  static constexpr unsigned slice = Rows * WidthA + (32 * WidthA / Depth > 4 ? 32 * WidthA / Depth : 4);
  static constexpr unsigned across_a = Teams > 1 ? 8 : 32;  // A warp's copies of a deep stage would share banks.
  static constexpr unsigned floats_of_a = Depth / WidthA * slice;
  static constexpr unsigned stage_floats = floats_of_a + Depth * Cols;
  static constexpr unsigned shared_bytes =
      sizeof(float) * std::max(Stages * stage_floats, Teams > 1 ? Teams * Rows * Cols : 0);

  static_assert(Rows % (lane_rows * PatchRows) == 0 && Cols % (lane_cols * PatchCols) == 0, "warps must fill the tile");
  static_assert(PatchRows % 4 == 0 && PatchCols % 4 == 0 && Depth % (2 * WidthA * Teams) == 0 && Stages >= 2);
  static_assert(Rows * Depth % (threads * WidthA) == 0 && Depth * Cols % (threads * WidthB) == 0,
                "every thread must make as many copies");
};

// How many threads stand side by side to copy rows of so many pieces. It is `fewest`, or as many more as let every
// thread take the same number of rows.
constexpr __host__ __device__ unsigned across_for(unsigned rows, unsigned pieces, unsigned threads, unsigned fewest) {
  unsigned across = fewest;
  while (rows % (threads / across) != 0) across *= 2;
  return across < pieces ? across : pieces;
}

// Starts the copy of Rows x Cols floats of a matrix, from (top, left). Each goes `offset(row, col)` floats into `tile`,
// and is zero unless `exists(row, col)`.
template <unsigned Rows, unsigned Cols, unsigned Width, unsigned Threads, unsigned Across, class Offset, class Exists>
__device__ __forceinline__ void start_tile(float* tile, const float* matrix, unsigned n, int top, int left,
                                           Offset offset, Exists exists) {
  // A thread takes as few rows as it can: each needs an address worked out, and a further column only a constant.
  constexpr unsigned across = across_for(Rows, Cols / Width, Threads, Across);
  const unsigned own_row = threadIdx.x / across, own_col = threadIdx.x % across * Width;
  const float* from = matrix + ptrdiff_t{top + int(own_row)} * int(n) + (left + int(own_col));
  float* to = tile + offset(own_row, own_col);
#pragma unroll
  for (unsigned row = 0; row < Rows; row += Threads / across, from += size_t{Threads / across} * n) {
#ifdef __CUDA_ARCH__
    asm("" : "+l"(from));  // Or the compiler would work out each column's address afresh.
#endif
#pragma unroll
    for (unsigned col = 0; col < Cols; col += across * Width)
      common::start_copy<Width>(to + offset(row, col), from + col, exists(own_row + row, own_col + col));
  }
}

// A thread's part of the tile. Its rows, and its columns, come in runs that one 16-byte load fetches. Neighbouring
// lanes have neighbouring runs, so those loads have no bank conflict.
template <class T>
class Patch {
 public:
  // Reads what step k of this stage multiplies.
  __device__ __forceinline__ void read(const float* stage, unsigned k) {
    const unsigned slice = k / T::width_a;
    if (k % T::width_a == 0) {
#pragma unroll
      for (unsigned run = 0; run < T::patch_rows / row_run; ++run)
        from_a_[slice % 2][run] =
            four_at(stage + (first_step() / T::width_a + slice) * T::slice + row_of(run * row_run) * T::width_a);
    }
#pragma unroll
    for (unsigned run = 0; run < T::patch_cols / 4; ++run)
      from_b_[k % 2][run] = four_at(stage + T::floats_of_a + (first_step() + k) * T::cols + col_of(4 * run));
  }

  // Every other line of the patch is taken backwards, so that each multiply-add shares an operand with the one before.
  // That operand need not be read from the registers again.
  __device__ __forceinline__ void multiply(unsigned k) {
    constexpr unsigned lines = T::by_cols ? T::patch_cols : T::patch_rows;
    constexpr unsigned length = T::by_cols ? T::patch_rows : T::patch_cols;
#pragma unroll
    for (unsigned line = 0; line < lines; ++line) {
#pragma unroll
      for (unsigned step = 0; step < length; ++step) {
        const unsigned along = line % 2 == 0 ? step : length - 1 - step;
        const unsigned i = T::by_cols ? along : line, j = T::by_cols ? line : along;
        const float left = from_a_[k / T::width_a % 2][i / row_run].at[i % row_run * T::width_a + k % T::width_a];
        sums_[i][j] += left * from_b_[k % 2][j / 4].at[j % 4];
      }
    }
  }

  __device__ __forceinline__ void store(float* c, unsigned n, unsigned top, unsigned left) const {
#pragma unroll
    for (unsigned i = 0; i < T::patch_rows; ++i) {
#pragma unroll
      for (unsigned j = 0; j < T::patch_cols; j += T::width_b) {
        Floats<T::width_b> piece;
#pragma unroll
        for (unsigned k = 0; k < T::width_b; ++k) piece.at[k] = sums_[i][j + k];
        const unsigned row = top + row_of(i), col = left + col_of(j);
        if (row < n && col < n) *reinterpret_cast<Floats<T::width_b>*>(c + size_t{row} * n + col) = piece;
      }
    }
  }

  // As `store`, for several teams. Each leaves its whole tile in `shared`, and then all threads add the tiles up.
  __device__ __forceinline__ void store_with_teams(float* shared, float* c, unsigned n, unsigned top,
                                                   unsigned left) const {
    constexpr unsigned tile = T::rows * T::cols;
    using Piece = Floats<T::width_b>;
    __syncthreads();
#pragma unroll
    for (unsigned i = 0; i < T::patch_rows; ++i) {
#pragma unroll
      for (unsigned j = 0; j < T::patch_cols; j += 4)
        *reinterpret_cast<Floats<4>*>(&shared[team() * tile + row_of(i) * T::cols + col_of(j)]) = {
            sums_[i][j], sums_[i][j + 1], sums_[i][j + 2], sums_[i][j + 3]};
    }
    __syncthreads();
#pragma unroll
    for (unsigned first = 0; first < tile; first += T::threads * T::width_b) {
      const unsigned place = first + threadIdx.x * T::width_b;
      const unsigned row = top + place / T::cols, col = left + place % T::cols;
      if (place >= tile || row >= n || col >= n) continue;
      Piece total{};
#pragma unroll
      for (unsigned other = 0; other < T::teams; ++other) {
        const Piece part = *reinterpret_cast<const Piece*>(&shared[other * tile + place]);
#pragma unroll
        for (unsigned k = 0; k < T::width_b; ++k) total.at[k] += part.at[k];
      }
      *reinterpret_cast<Piece*>(c + size_t{row} * n + col) = total;
    }
  }

 private:
  static constexpr unsigned row_run = 4 / T::width_a;
  static constexpr unsigned warp_rows = T::lane_rows * T::patch_rows, warp_cols = T::lane_cols * T::patch_cols;
  static constexpr unsigned warps_across = T::cols / warp_cols;

  __device__ static Floats<4> four_at(const float* place) { return *reinterpret_cast<const Floats<4>*>(place); }
  __device__ static unsigned team() { return T::teams > 1 ? threadIdx.x / T::team_threads : 0; }
  __device__ static unsigned first_step() { return team() * T::steps; }
  __device__ static unsigned warp_in_team() { return (threadIdx.x - team() * T::team_threads) / 32; }
  // Where the patch's row i and column j are in the tile.
  __device__ static unsigned row_of(unsigned i) {
    const unsigned first = warp_in_team() / warps_across * warp_rows + threadIdx.x % 32 / T::lane_cols * row_run;
    return first + i / row_run * T::lane_rows * row_run + i % row_run;
  }
  __device__ static unsigned col_of(unsigned j) {
    const unsigned first = warp_in_team() % warps_across * warp_cols + threadIdx.x % T::lane_cols * 4;
    return first + j / 4 * T::lane_cols * 4 + j % 4;
  }

  float sums_[T::patch_rows][T::patch_cols] = {};
  Floats<4> from_a_[2][T::patch_rows / row_run], from_b_[2][T::patch_cols / 4];  // One is read while one is used.
};

// The grid is one-dimensional, with a block for each tile.
template <class T>
__global__ void __launch_bounds__(T::threads, T::blocks)
    multiply_tuned(const float* __restrict__ a, const float* __restrict__ b, float* __restrict__ c, unsigned n) {
  extern __shared__ Floats<4> product_stages[];
  const auto stage_at = [&](unsigned index) { return &product_stages[0].at[0] + index * T::stage_floats; };

  const unsigned band_blocks = T::band * ((n + T::cols - 1) / T::cols);
  const unsigned band_top = blockIdx.x / band_blocks * T::band;
  const unsigned band_height = min(T::band, (n + T::rows - 1) / T::rows - band_top);
  const unsigned top = (band_top + blockIdx.x % band_blocks % band_height) * T::rows;
  const unsigned left = blockIdx.x % band_blocks / band_height * T::cols;

  // Beyond the matrix it writes zeros, which add nothing. The first stage is the one that may be partly empty, so that
  // the loop need not test each step.
  const int first = -int((0 - n) % T::depth);
  const auto start_stage = [&](float* stage, int start, bool is_first) {
    const unsigned end = start < int(n) ? n : 0;
    const auto has_step = [&](unsigned k) { return !is_first || start + int(k) >= 0; };
    start_tile<T::rows, T::depth, T::width_a, T::threads, T::across_a>(
        stage, a, n, int(top), start,
        [](unsigned row, unsigned k) { return k / T::width_a * T::slice + row * T::width_a; },
        [&](unsigned row, unsigned k) { return top + row < end && has_step(k); });
    start_tile<T::depth, T::cols, T::width_b, T::threads, 32>(
        stage + T::floats_of_a, b, n, start, int(left), [](unsigned k, unsigned col) { return k * T::cols + col; },
        [&](unsigned k, unsigned col) { return left + col < end && has_step(k); });
    common::end_copy_group();
  };
  const auto wait_for_stage = [] {
    common::wait_for_all_but<T::stages - 2>();
    __syncthreads();
  };

#pragma unroll
  for (unsigned stage = 0; stage + 1 < T::stages; ++stage)
    start_stage(stage_at(stage), first + int(stage * T::depth), stage == 0);
  wait_for_stage();
  Patch<T> patch;
  patch.read(stage_at(0), 0);
  unsigned in_use = 0, spent = T::stages - 1;
#pragma unroll 1
  for (int start = first; start < int(n); start += int(T::depth)) {
#pragma unroll
    for (unsigned k = 0; k < T::steps; ++k) {
      if (k + 1 == T::steps) {
        wait_for_stage();
        spent = in_use;
        in_use = in_use + 1 == T::stages ? 0 : in_use + 1;
      }
      patch.read(stage_at(in_use), (k + 1) % T::steps);
      if (k == 0) start_stage(stage_at(spent), start + int((T::stages - 1) * T::depth), false);
      patch.multiply(k);
    }
  }
  common::wait_for_all_but<0>();
  if constexpr (T::teams > 1) {
    patch.store_with_teams(stage_at(0), c, n, top, left);
  } else {
    patch.store(c, n, top, left);
  }
}

}  // namespace memory
