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

// A thread loads Count packs at a time. `stretch` is a multiple of what its block then loads.
template <class T, unsigned Threads, unsigned Count>
__global__ void __launch_bounds__(Threads)
    sum_tuned(const T* __restrict__ in, size_t n, size_t stretch, Mailbox<T>* mailboxes, T* total) {
  using Held = ws::Packs<T, Count>;
  T sum = 0;
  const size_t end = min(n, (blockIdx.x + 1) * stretch);
  for (size_t first = blockIdx.x * stretch + size_t{threadIdx.x} * Held::width; first < end;
       first += size_t{Threads} * Held::size) {
    Held held;
    held.load(in, n, first, Threads * Held::width);
    for (const T element : held.elements) sum += element;
  }

  if (blockIdx.x + 1 == gridDim.x) {
    for (unsigned block = threadIdx.x; block < blockIdx.x; block += Threads) sum += mailboxes[block].take();
  }
  sum = block_sum(sum);
  if (threadIdx.x != 0) return;
  if (blockIdx.x + 1 == gridDim.x) {
    *total = sum;
  } else {
    mailboxes[blockIdx.x].post(sum);
  }
}

// experiments/tuning/sum.yaml sweeps the sizes.
template <class T, unsigned Threads = 1024, unsigned Count = 2>
class TunedSum {
 public:
  // More blocks even out the multiprocessors' finishing times, but each is one more sum to collect.
  void prepare(ws::Setup& s, size_t n) {
    const size_t most_blocks = size_t{32} * s.launch().device().sms;
    stretch_ = ws::blocks_for(n, most_blocks * tile) * tile;
    mailboxes_ = s.scratch<Mailbox<T>>("mailboxes", ws::blocks_for(n, stretch_));
    s.launch().zero(mailboxes_);
  }

  void operator()(const ws::Launch& launch, const ws::Span<T>& in, T* total) const {
    launch.with(mailboxes_.size(), Threads)(sum_tuned<T, Threads, Count>, in.data(), in.size(), stretch_,
                                            mailboxes_.data(), total);
  }

 private:
  static constexpr size_t tile = size_t{Threads} * ws::Packs<T, Count>::size;
  size_t stretch_ = 0;
  ws::Buffer<Mailbox<T>> mailboxes_;
};

}  // namespace reduction
