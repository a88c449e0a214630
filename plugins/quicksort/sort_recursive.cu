// Quicksort as it is written for a CPU: a block partitions its range, then launches a block for each side. The host
// takes no part. But the first levels have few ranges, and leave nearly all of the GPU idle.
//
// Launching from the device needs relocatable code, so this is a file of its own, and the rest compile as usual.
#include "pivot.cuh"
#include "sort_recursive.cuh"

namespace quicksort {

// The device holds 2048 pending launches, and a launch beyond that fails. This depth makes at most 2046 in all.
constexpr unsigned deepest_launch = 10;
constexpr unsigned shortest_partition = 2048;

// Bitonic sort in place, by one block: n log^2 n steps whatever the keys. Every exchange puts the lesser key first,
// so places beyond the end act as if they held the greatest.
template <class T>
__device__ void sort_by_network(T* keys, unsigned n) {
  for (size_t run = 1; run < n; run *= 2) {
    for (size_t distance = run; distance > 0; distance /= 2) {
      __syncthreads();
      for (size_t low = ws::thread_in_block(); low < n; low += ws::block_size()) {
        const size_t high = low ^ (distance == run ? 2 * run - 1 : distance);
        if (high < low || high >= n) continue;
        const T a = keys[low];
        const T b = keys[high];
        if (b < a) {
          keys[low] = b;
          keys[high] = a;
        }
      }
    }
  }
}

template <class T>
__global__ void __launch_bounds__(1024) sort_range(const T* from, T* out, T* spare, Range range, unsigned depth) {
  const unsigned thread = ws::thread_in_block();
  const unsigned threads = ws::block_size();
  if (range.size() < shortest_partition || depth == deepest_launch) {
    for (unsigned i = range.begin + thread; i < range.end; i += threads) out[i] = from[i];
    sort_by_network(out + range.begin, range.size());
    return;
  }

  // Lesser keys fill the range from its start, and greater ones from its end. The gap between is the pivot's.
  __shared__ Range gap;
  if (thread == 0) gap = range;
  __syncthreads();
  T* to = from == out ? spare : out;
  const T pivot = median_of_three(from, range);
  for (unsigned i = range.begin + thread; i < range.end; i += threads) {
    const T key = from[i];
    if (key < pivot) to[atomicAdd(&gap.begin, 1)] = key;
    if (pivot < key) to[atomicSub(&gap.end, 1) - 1] = key;
  }
  __syncthreads();
  for (unsigned i = gap.begin + thread; i < gap.end; i += threads) out[i] = pivot;

  if (thread != 0) return;
  for (const Range side : {Range{range.begin, gap.begin}, Range{gap.end, range.end}}) {
    if (side.size() > 0) sort_range<<<1, blockDim, 0, cudaStreamFireAndForget>>>(to, out, spare, side, depth + 1);
    if (cudaGetLastError() != cudaSuccess) __trap();
  }
}

template <class T>
void sort_recursively(const ws::Launch& launch, const T* in, T* out, T* spare, unsigned n) {
  launch.with(1, 1024)(sort_range<T>, in, out, spare, {0, n}, 0);
}

template void sort_recursively(const ws::Launch&, const uint32_t*, uint32_t*, uint32_t*, unsigned);
template void sort_recursively(const ws::Launch&, const uint64_t*, uint64_t*, uint64_t*, unsigned);
template void sort_recursively(const ws::Launch&, const float*, float*, float*, unsigned);

}  // namespace quicksort
