// The whole sum in one launch, with the same bits on every run:
//  - A thread has several 16-byte loads in flight, and a block takes one long stretch of the input.
//  - Each block posts its sum, and the last block collects them in a fixed order. No other block waits, so the
//    order in which they start does not matter.
#pragma once

#include <warpsweep/plugin.cuh>

#include "shuffles.cuh"

namespace reduction {

// Carries a sum between blocks. Each word holds 32 bits of it and a flag, so neither side needs a fence.
// It starts as zeros, and `take` leaves it so for the next launch.
template <class T>
struct Mailbox {
  static constexpr unsigned size = sizeof(T) / 4;
  uint64_t words[size];

  union Halves {
    T whole;
    uint32_t halves[size];
  };

  __device__ void post(T sum) volatile {
    const Halves value{sum};
    for (unsigned k = 0; k < size; ++k) words[k] = uint64_t{1} << 32 | value.halves[k];
  }
  __device__ T take() volatile {
    Halves value{};
    for (unsigned k = 0; k < size; ++k) {
      uint64_t word = 0;
      while (word == 0) word = words[k];
      value.halves[k] = uint32_t(word);
      words[k] = 0;
    }
    return value.whole;
  }
};

constexpr unsigned sum_threads = 1024, sum_packs = 4;
template <class T>
constexpr size_t sum_tile = size_t{sum_threads} * ws::Packs<T, sum_packs>::size;

template <class T, ws::Loads Kind>
__global__ void __launch_bounds__(sum_threads)
    sum_tuned(const T* __restrict__ in, size_t n, size_t stretch, Mailbox<T>* mailboxes, T* total) {
  using Held = ws::Packs<T, sum_packs, Kind>;
  T sum = 0;
  const size_t end = min(n, (blockIdx.x + 1) * stretch);
  for (size_t first = blockIdx.x * stretch + size_t{threadIdx.x} * Held::width; first < end; first += sum_tile<T>) {
    Held held;
    held.load(in, n, first, sum_threads * Held::width);
    for (const T element : held.elements) sum += element;
  }

  if (blockIdx.x + 1 == gridDim.x) {
    for (unsigned block = threadIdx.x; block < blockIdx.x; block += sum_threads) sum += mailboxes[block].take();
  }
  sum = block_sum(sum);
  if (threadIdx.x != 0) return;
  if (blockIdx.x + 1 == gridDim.x) {
    *total = sum;
  } else {
    mailboxes[blockIdx.x].post(sum);
  }
}

template <class T>
class TunedSum {
 public:
  // More blocks even out the multiprocessors' finishing times, but each is one more sum to collect.
  void prepare(ws::Setup& s, size_t n) {
    const size_t most_blocks = size_t{32} * s.launch().device().sms;
    stretch_ = ws::blocks_for(n, most_blocks * sum_tile<T>) * sum_tile<T>;
    mailboxes_ = s.scratch<Mailbox<T>>("mailboxes", ws::blocks_for(n, stretch_));
    s.launch().zero(mailboxes_);
  }

  // Streaming loads run about 4% slower, but leave what earlier kernels wrote in L2, where cached ones would first
  // have to write it back. That saving is the greater for an input of up to a few times L2's size.
  void operator()(const ws::Launch& launch, const ws::Span<T>& in, T* total) const {
    const bool is_short = in.size_bytes() <= 4 * launch.device().l2_bytes;
    const auto kernel = is_short ? sum_tuned<T, ws::Loads::streaming> : sum_tuned<T, ws::Loads::cached>;
    launch.with(mailboxes_.size(), sum_threads)(kernel, in.data(), in.size(), stretch_, mailboxes_.data(), total);
  }

 private:
  size_t stretch_ = 0;
  ws::Buffer<Mailbox<T>> mailboxes_;
};

}  // namespace reduction
