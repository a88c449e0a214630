// A merge sort of one block's keys. Each thread holds a row of 32 in registers, and sorts it with a network. Runs of
// rows then merge in pairs through shared memory, with no step that waits on the one before and no bank conflict.
//
// Keys that compare equal must be the same, so a float may be neither NaN nor a zero of the other sign.
#pragma once

#include <limits>
#include <type_traits>
#include <warpsweep/plugin.cuh>

#include "pair.cuh"

namespace quicksort {

constexpr unsigned row_keys = 32;
constexpr unsigned warp_keys = 32 * row_keys;
// With a key of padding after each row, a column meets every bank once.
constexpr unsigned row_pitch = row_keys + 1;

template <class T>
constexpr T highest = std::numeric_limits<T>::has_infinity ? std::numeric_limits<T>::infinity()
                                                           : std::numeric_limits<T>::max();
template <>
inline constexpr Pair highest<Pair> = Pair(UINT64_MAX);

template <class T>
constexpr unsigned row_bytes = row_pitch * sizeof(T);

// Where an index changes from load to load, keeping it in bytes saves a multiplication each time.
template <class T>
__device__ __forceinline__ T at_offset(const T* base, unsigned bytes) {
  return *reinterpret_cast<const T*>(reinterpret_cast<const char*>(base) + bytes);
}

template <class T>
__device__ __forceinline__ T lesser(T a, T b) {
  using Number = std::conditional_t<is_pair<T>, uint64_t, T>;
  return T(min(Number(a), Number(b)));
}

template <class T>
__device__ __forceinline__ void order(T& low, T& high) {
  const T least = lesser(low, high);
  if constexpr (std::is_same_v<T, uint64_t> || is_pair<T>) {
    high = T(high ^ low ^ least);  // The other key, without the two instructions of a second comparison.
  } else {
    high = max(low, high);
  }
  low = least;
}

// Batcher's odd-even merge sort: 191 exchanges.
template <class T>
__device__ __forceinline__ void sort_row(T (&keys)[row_keys]) {
#pragma unroll
  for (unsigned run = 1; run < row_keys; run *= 2) {
#pragma unroll
    for (unsigned distance = row_keys / 2; distance > 0; distance /= 2) {
      if (distance > run) continue;
#pragma unroll
      for (unsigned k = 0; k < row_keys; ++k) {
        const bool leads = distance == run ? (k & run) == 0 : (k & distance) != 0 && k % (2 * run) + distance < 2 * run;
        if (leads) order(keys[k], keys[k + distance]);
      }
    }
  }
}

// Sorts a row that rises and then falls, or any rotation of one: 80 exchanges.
template <class T>
__device__ __forceinline__ void sort_bitonic_row(T (&keys)[row_keys]) {
#pragma unroll
  for (unsigned distance = row_keys / 2; distance > 0; distance /= 2) {
#pragma unroll
    for (unsigned k = 0; k < row_keys; ++k) {
      if ((k & distance) == 0) order(keys[k], keys[k + distance]);
    }
  }
}

// Rows [first, middle) hold a rising run, and [middle, end) a falling one, so the least keys are at the two ends.
// Gives this thread's row of the merged run.
template <class T>
__device__ __forceinline__ void merge_row(T (&keys)[row_keys], const T* shared, unsigned row, unsigned first,
                                          unsigned middle, unsigned end) {
  // Earlier threads take keys from both ends, and leave a window of `rows_left` rows. Search for where it starts.
  const unsigned rows_left = end - row;
  unsigned start = (middle > first + rows_left ? middle - rows_left : first) * row_keys;
  unsigned latest = min(row, middle) * row_keys;
  while (start < latest) {
    const unsigned guess = (start + latest) / 2;
    const T* front = shared + guess + guess / row_keys;
    if (at_offset(front, rows_left * row_bytes<T>) < *front) {
      latest = guess;
    } else {
      start = guess + 1;
    }
  }

  // The window's 32 least keys are the lesser of each pair from its first 32 and its last 32. Taking the pairs by
  // column only rotates them, and puts all lanes in one column.
  const unsigned front = start / row_keys * row_bytes<T>;
  const unsigned to_back = (rows_left - 1) * row_pitch;
  const T* back = shared + to_back;
#pragma unroll
  for (unsigned k = 0; k < row_keys; ++k) {
    const unsigned offset = k < start % row_keys ? front + row_bytes<T> : front;
    keys[k] = lesser(at_offset(shared + k, offset), at_offset(back + k, offset));
  }
  sort_bitonic_row(keys);
}

// The whole block calls it. The first `warps` warps bring keys, and each of their threads ends with the row of its
// index. `shared` has a padded row for each thread.
template <class T>
__device__ __forceinline__ void sort_rows(T (&keys)[row_keys], T* shared, unsigned warps) {
  const unsigned row = threadIdx.x;
  const unsigned rows = 32 * warps;
  if (row < rows) sort_row(keys);
#pragma unroll 1
  for (unsigned run = 1; run < rows; run *= 2) {
    const unsigned first = row & ~(2 * run - 1);
    const unsigned middle = first + run;
    const unsigned end = min(middle + run, rows);
    const bool merges = row < rows && middle < end;
    if (merges) {
      const int step = row < middle ? 1 : -1;
      T* to = shared + (row < middle ? row * row_pitch : (middle + end - 1 - row) * row_pitch + row_keys - 1);
#pragma unroll
      for (unsigned k = 0; k < row_keys; ++k, to += step) *to = keys[k];
    }
    run < 32 ? __syncwarp() : __syncthreads();
    if (merges) merge_row(keys, shared, row, first, middle, end);
    run < 32 ? __syncwarp() : __syncthreads();
  }
}

// Sorts keys in global memory. Each warp brings up to `warp_keys` of them; only the last of `warps` may have fewer.
// `from` and `to` are pointers to T, or are indexed like them.
template <class T, class From, class To>
__device__ __forceinline__ void sort_in_block(From from, To to, int count, unsigned warps) {
  T* shared = ws::dynamic_shared<T>();
  const int lane = int(threadIdx.x % 32);
  const bool has_keys = threadIdx.x / 32 < warps;
  T keys[row_keys];
  if (has_keys) {
#pragma unroll
    for (int k = 0; k < int(row_keys); ++k) keys[k] = 32 * k < count - lane ? T(from[32 * k + lane]) : highest<T>;
  }
  sort_rows(keys, shared, warps);
  if (!has_keys) return;

  // Rows become columns, so that the stores are coalesced.
  const unsigned warp_start = threadIdx.x / 32 * 32 * row_pitch;
  T* own_rows = shared + warp_start;
#pragma unroll
  for (int k = 0; k < int(row_keys); ++k) own_rows[lane * int(row_pitch) + k] = keys[k];
  __syncwarp();
#pragma unroll
  for (int k = 0; k < int(row_keys); ++k) {
    if (32 * k < count - lane) to[32 * k + lane] = own_rows[k * int(row_pitch) + lane];
  }
}

}  // namespace quicksort
