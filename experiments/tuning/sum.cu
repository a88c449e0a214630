// reduction.sum's tuned kernel, and a plain one that gives its answer.
#include "../../plugins/reduction/tuned.cuh"

__global__ void sum_plain(const unsigned* in, size_t n, unsigned* total) {
  if (const size_t i = ws::thread_index(); i < n) atomicAdd(total, in[i]);
}
