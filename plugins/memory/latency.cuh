// memory.latency: how many cycles one load takes, from each kind of memory.
#pragma once

#include <string>
#include <vector>
#include <warpsweep/plugin.cuh>

#include "latency_kernels.cuh"

namespace memory {

struct Latency {
  size_t bytes = 16 << 10;
  unsigned loads = 10'007;
  ws::Buffer<unsigned> chain, end;
  ws::Buffer<long long> cycles;

  static void describe(ws::Schema<Latency>& s) {
    using Self = Latency;
    s.name("memory.latency", "one thread follows a chain of dependent loads");
    s.param("bytes", &Self::bytes, "the memory that the chain spreads over").min(1).max(size_t{1} << 33);
    s.param("loads", &Self::loads, "links to follow").min(1);
    s.metric("cycles_per_load", "by the multiprocessor's clock, with the cycles that work out the address");

    s.variant("global", WARPSWEEP_GPU_ONLY(&Self::run<chase_global>), "plain loads").own_shape();
    s.variant("readonly", WARPSWEEP_GPU_ONLY(&Self::run<chase_readonly>), "through the read-only cache").own_shape();
    s.variant("constant", WARPSWEEP_GPU_ONLY(&Self::run<chase_constant>), "constant memory, up to 32 KiB")
        .own_shape()
        .prepare(WARPSWEEP_GPU_ONLY(&Self::upload_constant));
    s.variant("texture", WARPSWEEP_GPU_ONLY(&Self::run_texture), "texture fetches, up to 512 MiB")
        .own_shape()
        .prepare(WARPSWEEP_GPU_ONLY(&Self::bind_texture))
        .release(WARPSWEEP_GPU_ONLY(&Self::unbind_texture));
    s.variant("shared", WARPSWEEP_GPU_ONLY(&Self::run_shared), "shared memory").own_shape();
    s.variant("local", WARPSWEEP_GPU_ONLY(&Self::run_local), "a thread's own array, up to 32 KiB").own_shape();
    s.variant("arithmetic", WARPSWEEP_GPU_ONLY(&Self::run_arithmetic), "dependent multiply-adds, for scale")
        .own_shape()
        .yardstick()
        .prepare(&Self::expect_arithmetic);
  }

  [[nodiscard]] unsigned lines() const { return unsigned(ws::blocks_for(bytes, line_bytes)); }

  // The chain is one loop through all the lines, in a random order that no prefetcher can guess.
  void setup(ws::Setup& s) {
    const auto order = s.shuffled(ws::Values<unsigned>(lines(), [](size_t i) { return unsigned(i); })).to_vector();
    std::vector<unsigned> next(lines());
    for (size_t i = 0; i < order.size(); ++i) next[order[i]] = order[(i + 1) % order.size()];
    chain = s.input("chain",
                    ws::Values<unsigned>(next.size() * line_words, [next](size_t i) { return next[i / line_words]; }));
    end = s.output<unsigned>("end", 1);
    cycles = s.scratch<long long>("cycles", 1);

    unsigned line = 0;
    for (unsigned load = 0; load < loads; ++load) line = next[line];
    s.expect(end, std::vector{line});
    s.metric("cycles_per_load", [this](ws::Launch& launch) { return double(launch.read(cycles)[0]) / loads; });
  }
  void expect_arithmetic(ws::Setup& s) { s.expect(end, std::vector{2 * loads}); }

  [[nodiscard]] Walk walk() const { return {chain.data(), lines(), loads, end.data(), cycles.data()}; }

  static constexpr unsigned warming_threads = 1024;
  cudaTextureObject_t texture = 0;

  void require_lines(size_t most, const std::string& memory) const {
    ws::skip_unless(lines() <= most,
                    "the chain in " + memory + " takes up to " + std::to_string(most * line_bytes) + " bytes");
  }
  void upload_constant(ws::Setup& /*s*/) {
    require_lines(most_constant_lines, "constant memory");
    ws::cuda(cudaMemcpyToSymbol(constant_chain, chain.data(), chain.size_bytes(), 0, cudaMemcpyDeviceToDevice));
  }
  void bind_texture(ws::Setup& /*s*/) {
    require_lines((size_t{1} << 27) / line_words, "a texture");
    cudaResourceDesc resource{};
    resource.resType = cudaResourceTypeLinear;
    resource.res.linear = {chain.data(), cudaCreateChannelDesc<unsigned>(), chain.size_bytes()};
    const cudaTextureDesc plain{};
    ws::cuda(cudaCreateTextureObject(&texture, &resource, &plain, nullptr));
  }
  void unbind_texture() { ws::cuda(cudaDestroyTextureObject(texture)); }

  template <auto Kernel>
  void run(ws::Launch& launch) {
    launch.with(1, warming_threads)(Kernel, walk());
  }
  void run_texture(ws::Launch& launch) { launch.with(1, warming_threads)(chase_texture, walk(), texture); }
  void run_shared(ws::Launch& launch) { launch.with(1, warming_threads, chain.size_bytes())(chase_shared, walk()); }
  void run_local(ws::Launch& launch) {
    require_lines(most_local_lines, "local memory");
    launch.with(1, 1)(chase_local, walk());
  }
  void run_arithmetic(ws::Launch& launch) {
    Walk no_memory = walk();
    no_memory.lines = 0;
    launch.with(1, 1)(chase_arithmetic, no_memory, 1);
  }
};

}  // namespace memory
