#include <cuda_runtime.h>

#include <algorithm>

#include "device/cuda/kernels.hpp"
#include "device/tolerance.hpp"

namespace warpsweep::cuda {
namespace {

constexpr unsigned compare_block = 256;

__device__ uint64_t nanoseconds() {
  uint64_t now = 0;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
  return now;
}

__device__ uint64_t cycles() {
  uint64_t now = 0;
  asm volatile("mov.u64 %0, %%clock64;" : "=l"(now));
  return now;
}

__global__ void gate(volatile Signals* signals, uint32_t ticket, uint64_t patience_ns) {
  const uint64_t start = nanoseconds();
  while (signals->released < ticket) {
    if (nanoseconds() - start > patience_ns) {
      signals->gave_up = 1;
      return;
    }
  }
}

// The wall clock may tick as seldom as once a microsecond, so the count starts and ends on a tick.
__global__ void read_clock(volatile Signals* signals) {
  constexpr uint64_t window_ns = 20'000;
  const uint64_t before = nanoseconds();
  uint64_t start = before;
  while (start == before) start = nanoseconds();
  const uint64_t first_cycle = cycles();
  uint64_t end = start;
  while (end - start < window_ns) end = nanoseconds();
  const uint64_t elapsed = cycles() - first_cycle;
  signals->sm_clock = 1e9 * double(elapsed) / double(end - start);
}

// Each of these says where element i differs: the offset of a byte within it, or -1.

template <class Word>
struct DifferentBits {
  const Word* actual;
  const Word* expected;
  Word pattern;
  __device__ int operator()(uint64_t i) const {
    const auto changed = uint64_t(actual[i] ^ (expected != nullptr ? expected[i] : pattern));
    return changed == 0 ? -1 : (__ffsll(static_cast<long long>(changed)) - 1) / 8;
  }
};

template <class Real>
struct DifferentReals {
  const Real* actual;
  const Real* expected;
  Real absolute, relative;
  __device__ int operator()(uint64_t i) const {
    return within_tolerance(actual[i], expected[i], absolute, relative) ? -1 : 0;
  }
};

template <class Element, class Different>
__global__ void find_first(Different different, uint64_t count, unsigned long long* first) {
  constexpr unsigned long long none = ~0ULL;
  const uint64_t threads = uint64_t{gridDim.x} * blockDim.x;
  unsigned long long mine = none;
#pragma unroll 4
  for (uint64_t i = uint64_t{blockIdx.x} * blockDim.x + threadIdx.x; i < count; i += threads) {
    const int byte = different(i);
    if (byte >= 0 && mine == none) mine = i * sizeof(Element) + unsigned(byte);
  }
  if (mine != none) atomicMin(first, mine);
}

template <class... Parameters>
cudaError_t queue(cudaStream_t stream, unsigned grid, unsigned block, void (*kernel)(Parameters...),
                  std::type_identity_t<Parameters>... arguments) {
  cudaLaunchConfig_t config{};
  config.gridDim = grid;
  config.blockDim = block;
  config.stream = stream;
  return cudaLaunchKernelEx(&config, kernel, arguments...);
}

template <template <class> class Different, class Element, class... Rest>
cudaError_t queue_search(cudaStream_t stream, const Comparison& comparison, unsigned long long* first, unsigned sms,
                         Rest... rest) {
  const uint64_t count = comparison.actual.size / sizeof(Element);
  const auto grid = unsigned(std::min<uint64_t>(count / compare_block + 1, uint64_t{sms} * 8));
  const Different<Element> different{reinterpret_cast<const Element*>(comparison.actual.data),
                                     reinterpret_cast<const Element*>(comparison.expected), Element(rest)...};
  return queue(stream, grid, compare_block, find_first<Element, Different<Element>>, different, count, first);
}

}  // namespace

cudaError_t queue_gate(cudaStream_t stream, volatile Signals* signals, uint32_t ticket, uint64_t patience_ns) {
  return queue(stream, 1, 1, gate, signals, ticket, patience_ns);
}

cudaError_t queue_clock_reading(cudaStream_t stream, volatile Signals* signals) {
  return queue(stream, 1, 1, read_clock, signals);
}

cudaError_t queue_comparison(cudaStream_t stream, const Comparison& comparison, unsigned long long* first,
                             unsigned sms) {
  if (comparison.type == CompareAs::f32) {
    return queue_search<DifferentReals, float>(stream, comparison, first, sms, comparison.absolute,
                                               comparison.relative);
  }
  if (comparison.type == CompareAs::f64) {
    return queue_search<DifferentReals, double>(stream, comparison, first, sms, comparison.absolute,
                                                comparison.relative);
  }
  // The widest word that both addresses and the size allow.
  const uint64_t edges = reinterpret_cast<uintptr_t>(comparison.actual.data) |
                         reinterpret_cast<uintptr_t>(comparison.expected) | comparison.actual.size;
  const uint64_t pattern = comparison.pattern * 0x0101010101010101ULL;
  if (edges % 8 == 0) return queue_search<DifferentBits, uint64_t>(stream, comparison, first, sms, pattern);
  if (edges % 4 == 0) return queue_search<DifferentBits, uint32_t>(stream, comparison, first, sms, pattern);
  return queue_search<DifferentBits, uint8_t>(stream, comparison, first, sms, pattern);
}

}  // namespace warpsweep::cuda
