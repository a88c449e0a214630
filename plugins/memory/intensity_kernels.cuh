// Each element is loaded once, worked on, and stored once. With little work the memory sets the pace, and the time
// does not depend on the work. Past a ridge the arithmetic does, and the time grows with it.
#pragma once

#include <warpsweep/plugin.cuh>

namespace memory {

// A multiply-add is two flops, and an odd count ends with an add. A thread's four chains hide each other's latency.
static __global__ void multiply_add(const float* __restrict__ in, float* __restrict__ out, size_t n, unsigned flops,
                                    float factor, float term) {
  ws::Packs<float> x;
  for (size_t first = ws::thread_index() * x.size; first < n; first += ws::thread_count() * x.size) {
    x.load(in, n, first);
#pragma unroll 16
    for (unsigned step = 0; step < flops / 2; ++step) {
      for (float& element : x.elements) element = element * factor + term;
    }
    if (flops % 2 == 1) {
      for (float& element : x.elements) element += term;
    }
    x.store(out, n, first);
  }
}

}  // namespace memory
