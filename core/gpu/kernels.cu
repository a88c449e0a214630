#include <cuda_runtime.h>

#include <algorithm>

#include "gpu/kernels.hpp"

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

__global__ void read_number(volatile Signals* signals) {
  uint64_t number = 0;
  asm volatile("mov.u64 %0, %%gridid;" : "=l"(number));
  signals->kernel_number = number;
}

__global__ void watch_for_pauses(volatile Signals* signals, uint64_t duration_ns) {
  const uint64_t start = nanoseconds();
  uint64_t longest = 0;
  for (uint64_t last = start; last - start < duration_ns;) {
    const uint64_t now = nanoseconds();
    if (now - last > longest) longest = now - last;
    last = now;
  }
  signals->longest_pause_ns = longest;
}

__device__ uint64_t thread_index() { return uint64_t{blockIdx.x} * blockDim.x + threadIdx.x; }
__device__ uint64_t thread_count() { return uint64_t{gridDim.x} * blockDim.x; }

template <class Word>
__global__ void compare_bits(Comparison comparison, DifferenceTally* tally) {
  const auto* actual = reinterpret_cast<const Word*>(comparison.actual.data);
  const auto* expected = reinterpret_cast<const Word*>(comparison.expected);
  const auto* mask = reinterpret_cast<const Word*>(comparison.mask);
  const auto pattern = Word(comparison.pattern * 0x0101010101010101ULL);
  unsigned long long inverted_first = 0;
#pragma unroll 4
  for (uint64_t i = thread_index(); i < comparison.actual.size / sizeof(Word); i += thread_count()) {
    auto changed = uint64_t(actual[i] ^ (expected != nullptr ? expected[i] : pattern));
    if (changed == 0 || inverted_first != 0) continue;
    if (mask != nullptr) changed &= mask[i % (comparison.element_bytes / sizeof(Word))];
    if (comparison.only != nullptr && comparison.only[i * sizeof(Word) / comparison.element_bytes] == std::byte{0})
      continue;
    if (changed != 0) inverted_first = ~(i * sizeof(Word) + unsigned(__ffsll(static_cast<long long>(changed)) - 1) / 8);
  }
  if (inverted_first != 0) atomicMax(&tally->inverted_first, inverted_first);
}

// Gathers a warp's tallies in its first lane, which then adds to the whole comparison's.
__device__ void gather(DifferenceTally own, DifferenceTally* all) {
  constexpr unsigned words = sizeof own / sizeof(uint64_t);
  for (int gap = 16; gap > 0; gap /= 2) {
    unsigned long long other[words];
    memcpy(other, &own, sizeof own);
#pragma unroll
    for (unsigned long long& word : other) word = __shfl_xor_sync(~0U, word, gap);
    DifferenceTally neighbours;
    memcpy(&neighbours, other, sizeof own);
    own.add(neighbours);
  }
  if (threadIdx.x % 32 != 0) return;
  if (own.inverted_first != 0) atomicMax(&all->inverted_first, own.inverted_first);
  if (own.worst_bits != 0) atomicMax(&all->worst_bits, own.worst_bits);
  if (own.worst_place != 0) atomicMax(&all->worst_place, own.worst_place);
  if (own.digest != 0) atomicAdd(&all->digest, own.digest);
#pragma unroll
  for (size_t i = 0; i < DifferenceTally::sum_count; ++i) {
    if (own.sum(i) != 0) atomicAdd(&all->sum(i), own.sum(i));
  }
}

// A thread loads several pairs before it compares any, which keeps enough loads in flight to fill the memory bus. The
// kernel for a plain comparison, which follows each timed launch, is compiled apart so that it needs few registers.
template <class Format, bool IsSurvey>
__global__ void compare_numbers(Comparison comparison, DifferenceTally* tally) {
  using Bits = typename Format::Bits;
  constexpr unsigned pairs = IsSurvey ? 2 : 4;
  comparison.is_survey = IsSurvey;
  const uint64_t count = comparison.actual.size / comparison.element_bytes;
  DifferenceTally own;
  for (uint64_t first = thread_index(); first < count; first += pairs * thread_count()) {
    Bits actual[pairs]{}, expected[pairs]{};
#pragma unroll
    for (unsigned k = 0; k < pairs; ++k) {
      const uint64_t offset = (first + k * thread_count()) * comparison.element_bytes + comparison.number_offset;
      if (offset >= comparison.actual.size) continue;
      actual[k] = *reinterpret_cast<const Bits*>(comparison.actual.data + offset);
      expected[k] = *reinterpret_cast<const Bits*>(comparison.expected + offset);
    }
#pragma unroll
    for (unsigned k = 0; k < pairs; ++k) {
      if (const uint64_t index = first + k * thread_count(); index < count)
        own.add<Format>(comparison, index, actual[k], expected[k]);
    }
  }
  if (IsSurvey || __any_sync(~0U, own.worst_bits != 0)) gather(own, tally);
}

// The store never happens, but the compiler cannot know that, and so keeps the loads.
__global__ void read_zeros(uint4* zeros, uint64_t count) {
  unsigned any = 0;
#pragma unroll 4
  for (uint64_t i = thread_index(); i < count; i += thread_count()) {
    const uint4 four = zeros[i];
    any |= four.x | four.y | four.z | four.w;
  }
  if (any != 0) zeros->x = 0;
}

__global__ void increment(unsigned* words, uint64_t count) {
  if (thread_index() < count) ++words[thread_index()];
}

template <class Kind>
__global__ void rewrite_region(Kind kind) {
  for (uint64_t i = thread_index(); i < kind.steps(); i += thread_count()) kind.apply(i);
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

unsigned grid_for(uint64_t count, unsigned sms) {
  return unsigned(std::min<uint64_t>(count / compare_block + 1, uint64_t{sms} * 8));
}

}  // namespace

cudaError_t queue_gate(cudaStream_t stream, volatile Signals* signals, uint32_t ticket, uint64_t patience_ns) {
  return queue(stream, 1, 1, gate, signals, ticket, patience_ns);
}

cudaError_t queue_clock_reading(cudaStream_t stream, volatile Signals* signals) {
  return queue(stream, 1, 1, read_clock, signals);
}

cudaError_t queue_number_reading(cudaStream_t stream, volatile Signals* signals) {
  return queue(stream, 1, 1, read_number, signals);
}

extern "C" __global__ void warpsweep_sample_edge() {}

cudaError_t load_own_kernels() {
  cudaFuncAttributes unused{};
  return cudaFuncGetAttributes(&unused, warpsweep_sample_edge);
}

cudaError_t queue_edge(cudaStream_t stream) { return queue(stream, 1, 1, warpsweep_sample_edge); }

cudaError_t queue_pause_watch(cudaStream_t stream, volatile Signals* signals, uint64_t duration_ns) {
  return queue(stream, 1, 1, watch_for_pauses, signals, duration_ns);
}

cudaError_t queue_comparison(cudaStream_t stream, const Comparison& comparison, DifferenceTally* tally, unsigned sms) {
  const auto queue_for_each = [&](uint64_t bytes, void (*kernel)(Comparison, DifferenceTally*)) {
    return queue(stream, grid_for(comparison.actual.size / bytes, sms), compare_block, kernel, comparison, tally);
  };
  if (comparison.number != nullptr) {
    return with_number_format(*comparison.number, [&]<class Format>(Format /*format*/) {
      return queue_for_each(comparison.element_bytes,
                            comparison.is_survey ? compare_numbers<Format, true> : compare_numbers<Format, false>);
    });
  }
  const bool is_by_element = comparison.mask != nullptr || comparison.only != nullptr;
  // The widest word that the addresses and sizes allow.
  const uint64_t edges = reinterpret_cast<uintptr_t>(comparison.actual.data) |
                         reinterpret_cast<uintptr_t>(comparison.expected) |
                         (is_by_element ? comparison.element_bytes : comparison.actual.size);
  if (edges % 8 == 0) return queue_for_each(8, compare_bits<uint64_t>);
  if (edges % 4 == 0) return queue_for_each(4, compare_bits<uint32_t>);
  return queue_for_each(1, compare_bits<uint8_t>);
}

cudaError_t queue_reading(cudaStream_t stream, const Region& zeros, unsigned sms) {
  const uint64_t count = zeros.size / sizeof(uint4);
  return queue(stream, grid_for(count, sms), compare_block, read_zeros, reinterpret_cast<uint4*>(zeros.data), count);
}

cudaError_t queue_increment(cudaStream_t stream, const Region& words) {
  const uint64_t count = words.size / sizeof(unsigned);
  const auto grid = unsigned((count + compare_block - 1) / compare_block);
  return queue(stream, grid, compare_block, increment, reinterpret_cast<unsigned*>(words.data), count);
}

cudaError_t queue_rewrite(cudaStream_t stream, const Rewrite& rewrite, unsigned sms) {
  const auto queue_kind = [&]<class Kind>(const Kind& kind) {
    return queue(stream, grid_for(kind.steps(), sms), compare_block, rewrite_region<Kind>, kind);
  };
  return std::visit(queue_kind, rewrite);
}

}  // namespace warpsweep::cuda
