// memory.banks: what it costs when a warp's lanes meet in a bank of shared memory.
#pragma once

#include <warpsweep/plugin.cuh>

#include "banks_kernels.cuh"

namespace memory {

template <class T>
struct Banks {
  unsigned stride = 1;
  size_t n = 1 << 20;
  unsigned reads = 1024;
  ws::Buffer<T> table, sums;

  static void describe(ws::Schema<Banks>& s) {
    using Self = Banks;
    s.name("memory.banks", "lane l reads shared word l * stride, many times").dtype(T{});
    s.param("stride", &Self::stride, "elements between neighbouring lanes").max(128);
    s.param("n", &Self::n, "threads").min(1);
    s.param("reads", &Self::reads, "reads by each thread").min(1).max(4096);

    s.variant("strided", &Self::run<Strided>, "the words as they come").covers(&Self::shape<Strided>);
    s.variant("padded", &Self::run<Padded>, "an unused word after every 32").covers(&Self::shape<Padded>);
    s.variant("permuted", &Self::run<Permuted>, "each lane takes its neighbour's word").covers(&Self::shape<Permuted>);
  }

  [[nodiscard]] unsigned words() const { return 31 * stride + 1; }

  // The words are whole numbers, and small enough that every sum is exact.
  void setup(ws::Setup& s) {
    table = s.input("table", s.random<int>(words(), 1, 4096).template as<T>());
    sums = s.output<T>("sums", n);
    s.work({.items = n * reads});
    const auto summed = [&](size_t i) { return T(reads) * table.initial[i % 32 * stride]; };
    s.expect(sums, summed, ws::exactly);
  }

  // The last sum of an odd count may belong to the thread after it.
  template <class Pattern>
  [[nodiscard]] ws::Shape shape(dim3 block) const {
    return {.grid = ws::blocks_for(n + n % 2, ws::threads_in(block)),
            .shared_bytes = Pattern::slot(words()) * sizeof(T)};
  }

  template <class Pattern>
  void run(ws::Launch& launch) {
    launch(read_banks<T, Pattern>, table.data(), words(), sums.data(), n, stride, reads);
  }
};

}  // namespace memory
