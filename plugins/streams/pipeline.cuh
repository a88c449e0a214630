// streams.pipeline: copy in, compute, copy out.
// A stream runs its work in order, but the two copy engines and the multiprocessors can each serve a different
// stream. Cut into chunks, the three stages overlap, and the time falls from their sum toward the longest.
#pragma once

#include <algorithm>
#include <cmath>
#include <warpsweep/plugin.cuh>

#include "work.cuh"

namespace streams {

struct Pipeline {
  size_t n = 1 << 26;
  unsigned work = 16;
  unsigned streams = 4, chunks = 16;
  ws::Buffer<unsigned> in, staged, out;

  static void describe(ws::Schema<Pipeline>& s) {
    using Self = Pipeline;
    s.name("streams.pipeline", "copies a vector in from pinned memory, computes on it, and copies it out");
    s.param("n", &Self::n, "vector length, of 4-byte elements").min(1);
    s.param("work", &Self::work, "multiply-adds for each element").min(1).max(1 << 24);
    const auto streams = s.knob("streams", &Self::streams, "streams, which take the chunks in turn").min(1).max(128);
    const auto chunks = s.knob("chunks", &Self::chunks, "parts to cut the vector into").min(1).max(1 << 16);

    s.variant("serial", &Self::run_serial, "one stage after another").timeline();
    s.variant("depth_first", &Self::run_depth_first, "queues all stages of a chunk, then the next chunk")
        .any_grid(&Self::over_chunk)
        .knob(streams)
        .knob(chunks)
        .timeline();
    s.variant("breadth_first", &Self::run_breadth_first, "queues one stage of all chunks, then the next stage")
        .any_grid(&Self::over_chunk)
        .knob(streams)
        .knob(chunks)
        .timeline();
    s.variant("zero_copy", &Self::run_zero_copy, "the kernel reads and writes the pinned memory itself")
        .own_shape()
        .timeline();
    s.variant("tuned", &Self::run_tuned, "a stream for each stage").own_shape().timeline();
  }

  void setup(ws::Setup& s) {
    in = s.input("in", s.random<unsigned>(n), ws::pinned);
    staged = s.scratch<unsigned>("staged", n);
    out = s.output<unsigned>("out", n, ws::pinned);
    s.work({.items = n, .bytes = 2 * n * sizeof(unsigned), .path = ws::through_link_both_ways});
    expect_computed(s, in, out, work);
  }

  struct Chunk {
    size_t first, count;
  };
  void copy_in(const ws::Launch& stream, Chunk chunk) const {
    stream.copy(staged.subspan(chunk.first, chunk.count), in.subspan(chunk.first, chunk.count));
  }
  void work_on(const ws::Launch& stream, Chunk chunk) const {
    stream(compute, staged.data() + chunk.first, staged.data() + chunk.first, chunk.count, Step{}, work);
  }
  void copy_out(const ws::Launch& stream, Chunk chunk) const {
    stream.copy(out.subspan(chunk.first, chunk.count), staged.subspan(chunk.first, chunk.count));
  }
  void all_stages(const ws::Launch& stream, Chunk chunk) const {
    copy_in(stream, chunk);
    work_on(stream, chunk);
    copy_out(stream, chunk);
  }

  // Whole 128-byte lines, so that every chunk starts on one.
  [[nodiscard]] size_t chunk_size() const { return ws::blocks_for(ws::blocks_for(n, chunks), 32) * 32; }
  [[nodiscard]] ws::Shape over_chunk(dim3 block) const { return {ws::blocks_for(chunk_size(), ws::threads_in(block))}; }

  void for_each_chunk(const ws::Launch& launch, void (Pipeline::*stage)(const ws::Launch&, Chunk) const) const {
    unsigned number = 0;
    for (size_t first = 0; first < n; first += chunk_size()) {
      (this->*stage)(launch.side(number++ % streams), {first, std::min(chunk_size(), n - first)});
    }
  }

  void run_serial(ws::Launch& launch) const { all_stages(launch, {0, n}); }
  void run_depth_first(ws::Launch& launch) const { for_each_chunk(launch, &Pipeline::all_stages); }
  // With more chunks than streams, a chunk's kernel waits behind its stream's later copies, and little overlaps.
  void run_breadth_first(ws::Launch& launch) const {
    for_each_chunk(launch, &Pipeline::copy_in);
    for_each_chunk(launch, &Pipeline::work_on);
    for_each_chunk(launch, &Pipeline::copy_out);
  }

  // A kernel can reach pinned memory. The pipeline then takes no time to fill or drain, but a kernel's small
  // requests use the link less well than a copy engine's.
  void run_zero_copy(ws::Launch& launch) const {
    launch.with(size_t{8} * launch.device().sms, 256)(compute_packed, in.data(), out.data(), n, Step{}, work);
  }

  // With a stream for each stage, each copy engine has one queue, and takes the chunks in order.
  // Filling the pipeline costs one chunk, and each chunk costs the time of some 256 KiB. Their sum is least where
  // the chunk is the geometric mean of that and the whole.
  void run_tuned(ws::Launch& launch) const {
    constexpr size_t overhead = (256 << 10) / sizeof(unsigned);
    const size_t size = overhead * size_t(std::ceil(std::sqrt(double(n) / overhead)));
    const ws::Launch up = launch.side(0);
    const ws::Launch down = launch.side(1);
    for (size_t first = 0; first < n; first += size) {
      const Chunk chunk{first, std::min(size, n - first)};
      unsigned* data = staged.data() + first;
      copy_in(up, chunk);
      launch.after(up);
      launch.with(ws::blocks_for(chunk.count, size_t{256} * ws::Packs<unsigned>::size), 256)(compute_packed, data, data,
                                                                                             chunk.count, Step{}, work);
      down.after(launch);
      copy_out(down, chunk);
    }
  }
};

}  // namespace streams
