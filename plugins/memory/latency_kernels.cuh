// A chain has a link in each 128-byte line, which holds the number of the next line. No load can start before the
// one before it has ended, so the cycles that one thread takes to follow the chain are the memory's latency.
#pragma once

#include <warpsweep/plugin.cuh>

// NOLINTBEGIN(bugprone-implicit-widening-of-multiplication-result): these indices fit in 32 bits.
namespace memory {

constexpr unsigned line_bytes = 128;
constexpr unsigned line_words = line_bytes / sizeof(unsigned);
constexpr unsigned most_constant_lines = 256, most_local_lines = 256;

struct Walk {
  const unsigned* chain;
  unsigned lines, loads;
  unsigned* end;  // The line that the walk stops at.
  long long* cycles;
};

// The whole block first reads each link, so that the caches hold what they can. Then one thread walks.
template <class Next>
__device__ void follow(const Walk& walk, Next next) {
  unsigned seen = 0;
  for (unsigned line = threadIdx.x; line < walk.lines; line += blockDim.x) seen |= next(line);
  // No link has all its bits set, so this is 0. The compiler cannot know that, and must keep the reads.
  unsigned line = __syncthreads_or(seen == ~0U);
  if (threadIdx.x != 0) return;
  const long long start = clock64();
#pragma unroll 16
  for (unsigned load = 0; load < walk.loads; ++load) line = next(line);
  *walk.end = line;
  *walk.cycles = clock64() - start;
}

static __global__ void chase_global(Walk walk) {
  follow(walk, [&](unsigned line) { return walk.chain[size_t{line} * line_words]; });
}

// The read-only and texture paths were separate caches once. Today both lead to L1.
static __global__ void chase_readonly(Walk walk) {
  follow(walk, [&](unsigned line) { return __ldg(&walk.chain[size_t{line} * line_words]); });
}

static __global__ void chase_texture(Walk walk, cudaTextureObject_t texture) {
  follow(walk, [&](unsigned line) { return tex1Dfetch<unsigned>(texture, int(line * line_words)); });
}

// Constant memory has small caches of its own.
static __constant__ unsigned constant_chain[most_constant_lines * line_words];

static __global__ void chase_constant(Walk walk) {
  follow(walk, [](unsigned line) { return constant_chain[line * line_words]; });
}

static __global__ void chase_shared(Walk walk) {
  unsigned* chain = ws::dynamic_shared<unsigned>();
  for (unsigned line = threadIdx.x; line < walk.lines; line += blockDim.x)
    chain[line * line_words] = walk.chain[line * line_words];
  follow(walk, [&](unsigned line) { return chain[line * line_words]; });
}

// An array with a run-time index lives in local memory: device memory, private to a thread, and cached like any other.
// A warp's arrays are interleaved, so each word already has a line to itself. Launch it with one thread.
static __global__ void chase_local(Walk walk) {
  unsigned chain[most_local_lines];
  for (unsigned line = 0; line < walk.lines; ++line) chain[line] = walk.chain[line * line_words];
  follow(walk, [&](unsigned line) { return chain[line]; });
}

// No memory at all: each step is one multiply-add that needs the last one's result.
static __global__ void chase_arithmetic(Walk walk, unsigned factor) {
  follow(walk, [&](unsigned value) { return value * factor + 2; });
}

}  // namespace memory
// NOLINTEND(bugprone-implicit-widening-of-multiplication-result)
