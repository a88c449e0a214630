// A merge sort of one block's keys. Each thread holds a row of them in registers, and sorts it with a network. Runs of
// rows then merge in pairs: short ones by shuffles, and longer ones through shared memory, with no step that waits on
// the one before. Rows of 32 keys take the least work, and have no bank conflict. Shorter ones finish sooner.
#pragma once

#include <type_traits>
#include <warpsweep/plugin.cuh>

#include "exchange.cuh"

namespace quicksort {

constexpr unsigned most_block_keys = 8192;
constexpr unsigned short_row = 16, long_row = 32;

// In rows. Shuffling an 8-byte key takes two instructions, and gains nothing.
template <class T>
constexpr unsigned longest_shuffled_run = sizeof(T) == 4 ? 8 : 0;

// With a key of padding after each row, a column meets every bank once.
template <class T, unsigned Row>
constexpr unsigned row_bytes = (Row + 1) * sizeof(T);

// Where an index changes from load to load, keeping it in bytes saves a multiplication each time.
template <class T>
__device__ __forceinline__ T& at_offset(T* base, unsigned bytes) {
  using Byte = std::conditional_t<std::is_const_v<T>, const char, char>;
  return *reinterpret_cast<T*>(reinterpret_cast<Byte*>(base) + bytes);
}

// Batcher's odd-even merge sort: 191 exchanges for 32 keys.
template <class T, unsigned Row>
__device__ __forceinline__ void sort_row(T (&keys)[Row]) {
  unsigned turn = 0;
#pragma unroll
  for (unsigned run = 1; run < Row; run *= 2) {
#pragma unroll
    for (unsigned distance = Row / 2; distance > 0; distance /= 2) {
      if (distance > run) continue;
#pragma unroll
      for (unsigned k = 0; k < Row; ++k) {
        const bool leads = distance == run ? (k & run) == 0 : (k & distance) != 0 && k % (2 * run) + distance < 2 * run;
        if (leads) order(keys[k], keys[k + distance], turn++);
      }
    }
  }
}

// Sorts a row that rises and then falls, or any rotation of one: 80 exchanges for 32 keys.
template <class T, unsigned Row>
__device__ __forceinline__ void sort_bitonic_row(T (&keys)[Row]) {
  unsigned turn = 0;
#pragma unroll
  for (unsigned distance = Row / 2; distance > 0; distance /= 2) {
#pragma unroll
    for (unsigned k = 0; k < Row; ++k) {
      if ((k & distance) == 0) order(keys[k], keys[k + distance], turn++);
    }
  }
}

// The steps of a bitonic merge that lie between rows. Each thread ends with the keys of its row of the merged run.
template <class T, unsigned Row>
__device__ __forceinline__ void split_by_shuffles(T (&keys)[Row], unsigned run) {
  const bool is_high = (threadIdx.x & run) != 0;
#pragma unroll
  for (unsigned k = 0; k < Row / 2; ++k) {
    const T mirrored = __shfl_xor_sync(~0U, keys[Row - 1 - k], int(2 * run - 1));
    keep_one(keys[Row - 1 - k], __shfl_xor_sync(~0U, keys[k], int(2 * run - 1)), is_high);
    keep_one(keys[k], mirrored, is_high);
  }
#pragma unroll 1
  for (unsigned distance = run / 2; distance > 0; distance /= 2) {
#pragma unroll
    for (T& key : keys) keep_one(key, __shfl_xor_sync(~0U, key, int(distance)), (threadIdx.x & distance) != 0);
  }
}

// Rows [first, middle) hold a rising run, and [middle, end) a falling one, so the least keys are at the two ends.
// Gives the keys of this thread's row of the merged run.
template <class T, unsigned Row>
__device__ __forceinline__ void take_merged_row(T (&keys)[Row], const T* shared, unsigned row, unsigned first,
                                                unsigned middle, unsigned end) {
  // Earlier threads take keys from both ends, and leave a window of `rows_left` rows. Search for where it starts.
  const unsigned rows_left = end - row;
  unsigned start = (middle > first + rows_left ? middle - rows_left : first) * Row;
  unsigned latest = min(row, middle) * Row;
  while (start < latest) {
    const unsigned guess = (start + latest) / 2;
    const T* front = shared + guess + guess / Row;
    if (at_offset(front, rows_left * row_bytes<T, Row>) < *front) {
      latest = guess;
    } else {
      start = guess + 1;
    }
  }

  // The window's least row of keys is the lesser of each pair from its first row and its last. Taking the pairs by
  // column only rotates them, and puts all lanes in one column.
  const unsigned front = start / Row * row_bytes<T, Row>;
  const unsigned to_back = (rows_left - 1) * (Row + 1);
  const T* back = shared + to_back;
  const unsigned wrapped = (1U << start % Row) - 1;  // A bit for each column that the window meets in its next row.
#pragma unroll
  for (unsigned k = 0; k < Row; ++k) {
    const unsigned offset = (wrapped >> k & 1) != 0 ? front + row_bytes<T, Row> : front;
    keys[k] = lesser(at_offset(shared + k, offset), at_offset(back + k, offset));
  }
}

// The whole block calls it, but for warps that have ended. The first `warps` warps bring keys, and each of their
// threads ends with the row of its index. `shared` has a padded row for each thread.
template <class T, unsigned Row>
__device__ __forceinline__ void sort_rows(T (&keys)[Row], T* shared, unsigned warps) {
  const unsigned row = threadIdx.x;
  const unsigned rows = 32 * warps;
  if (row < rows) sort_row(keys);
#pragma unroll 1
  for (unsigned run = 1; run < rows; run *= 2) {
    const unsigned first = row & ~(2 * run - 1);
    const unsigned middle = first + run;
    const unsigned end = min(middle + run, rows);
    const bool merges = row < rows && middle < end;
    if (run <= longest_shuffled_run<T>) {
      if constexpr (sizeof(T) == 4) {
        if (merges) split_by_shuffles(keys, run);
      }
    } else {
      if (merges) {
        const unsigned step = row < middle ? sizeof(T) : 0 - unsigned(sizeof(T));
        const unsigned place = row < middle ? row * (Row + 1) : (middle + end - 1 - row) * (Row + 1) + Row - 1;
#pragma unroll
        for (unsigned k = 0; k < Row; ++k) at_offset(shared, place * unsigned(sizeof(T)) + k * step) = keys[k];
      }
      run < 32 ? __syncwarp() : __syncthreads();
      if (merges) take_merged_row(keys, shared, row, first, middle, end);
      run < 32 ? __syncwarp() : __syncthreads();
    }
    if (merges) sort_bitonic_row(keys);
  }
}

// Calls `visit` with each k for which key 32 * k + lane is among a warp's `count`. Most warps are full, and test
// nothing.
template <unsigned Row, class Visit>
__device__ __forceinline__ void for_own_keys(int count, Visit visit) {
  if (count >= int(32 * Row)) {
#pragma unroll
    for (unsigned k = 0; k < Row; ++k) visit(k);
  } else {
#pragma unroll
    for (unsigned k = 0; k < Row; ++k) {
      if (int(32 * k) < count - int(threadIdx.x % 32)) visit(k);
    }
  }
}

// Sorts keys in global memory. Each warp brings up to 32 rows of them; only the last of `warps` may have fewer.
// `from` and `to` are pointers to T, or are indexed like them.
template <class T, unsigned Row, class From, class To>
__device__ __forceinline__ void sort_in_block(From from, To to, int count, unsigned warps) {
  T* shared = ws::dynamic_shared<T>();
  const unsigned lane = threadIdx.x % 32;
  T keys[Row];
#pragma unroll
  for (T& key : keys) key = highest<T>;
  for_own_keys<Row>(count, [&, own = from + lane](unsigned k) { keys[k] = own[32 * k]; });
  sort_rows(keys, shared, warps);
  if (count <= 0) return;

  // Rows become columns, so that the stores are coalesced.
  constexpr unsigned pitch = Row + 1;
  T* own_rows = shared + threadIdx.x / 32 * 32 * pitch;
#pragma unroll
  for (unsigned k = 0; k < Row; ++k) own_rows[lane * pitch + k] = keys[k];
  __syncwarp();
  const T* own_column = own_rows + (lane + lane / Row);
  for_own_keys<Row>(count, [&, own = to + lane](size_t k) { own[32 * k] = own_column[k * (32 / Row) * pitch]; });
}

}  // namespace quicksort
