// streams.host_overlap: independent work for the GPU and the CPU.
// A launch only queues a kernel, and returns. A host that waits for it at once pays for both pieces of work in
// turn; one that does its own work first pays only for the longer.
#pragma once

#include <warpsweep/plugin.cuh>

#include "work.cuh"

namespace streams {

struct HostOverlap {
  // A CPU core's chain of multiply-adds is about this much slower than a large GPU's thousands.
  static constexpr size_t gpu_lead = 1 << 14;

  size_t n = 1 << 24;
  unsigned work = 4096;
  ws::Buffer<unsigned> gpu_in, gpu_out, cpu_in, cpu_out;

  static void describe(ws::Schema<HostOverlap>& s) {
    using Self = HostOverlap;
    s.name("streams.host_overlap", "the GPU and the CPU each compute on a vector of their own");
    s.param("n", &Self::n, "the GPU's elements; the CPU has one for each 16384").min(1);
    s.param("work", &Self::work, "multiply-adds for each element").min(1).max(1 << 24);
    s.variant("blocking", &Self::run_blocking, "the CPU waits for the kernel, then works").waits_on_host();
    s.variant("async", &Self::run_async, "the CPU works while the kernel runs").waits_on_host();
  }

  void setup(ws::Setup& s) {
    gpu_in = s.input("gpu_in", s.random<unsigned>(n));
    gpu_out = s.output<unsigned>("gpu_out", n);
    cpu_in = s.input("cpu_in", s.random<unsigned>(ws::blocks_for(n, gpu_lead)), ws::pageable);
    cpu_out = s.output<unsigned>("cpu_out", cpu_in.size(), ws::pageable);
    s.work({.items = n});
    expect_computed(s, gpu_in, gpu_out, work);
    expect_computed(s, cpu_in, cpu_out, work);
  }

  void start_gpu(const ws::Launch& launch) const { launch(compute, gpu_in.data(), gpu_out.data(), n, Step{}, work); }
  void work_on_cpu() const {
    for (size_t i = 0; i < cpu_in.size(); ++i) cpu_out.data()[i] = Step{}.repeat(cpu_in.data()[i], work);
  }

  void run_blocking(ws::Launch& launch) const {
    start_gpu(launch);
    launch.wait();
    work_on_cpu();
  }
  void run_async(ws::Launch& launch) const {
    start_gpu(launch);
    work_on_cpu();
    launch.wait();
  }
};

}  // namespace streams
