// Work of any length, for the GPU or the CPU, whose result is quick to predict.
#pragma once

#include <warpsweep/plugin.cuh>

namespace streams {

// x becomes x * factor + term.
struct Step {
  unsigned factor = 1664525, term = 1013904223;

  __host__ __device__ unsigned operator()(unsigned x) const { return x * factor + term; }

  __host__ __device__ unsigned repeat(unsigned x, unsigned times) const {
    for (unsigned done = 0; done < times; ++done) x = x * factor + term;
    return x;
  }
  // The one step that does what `times` of these do.
  [[nodiscard]] Step repeated(unsigned times) const { return {repeat(1, times) - repeat(0, times), repeat(0, times)}; }
};

// `in` and `out` may be the same.
static __global__ void compute(const unsigned* in, unsigned* out, size_t n, Step step, unsigned work) {
  for (size_t i = ws::thread_index(); i < n; i += ws::thread_count()) out[i] = step.repeat(in[i], work);
}

// The same with 16-byte accesses, which keep more bytes in flight.
static __global__ void compute_packed(const unsigned* in, unsigned* out, size_t n, Step step, unsigned work) {
  ws::Packs<unsigned> x;
  for (size_t first = ws::thread_index() * x.size; first < n; first += ws::thread_count() * x.size) {
    x.load(in, n, first);
    for (unsigned& element : x.elements) element = step.repeat(element, work);
    x.store(out, n, first);
  }
}

inline void expect_computed(ws::Setup& s, const ws::Buffer<unsigned>& in, const ws::Buffer<unsigned>& out,
                            unsigned work) {
  s.expect(out, [&, all = Step{}.repeated(work)](size_t i) { return all(in.initial[i]); });
}

}  // namespace streams
