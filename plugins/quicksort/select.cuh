// quicksort.select: half of a partition.
#pragma once

#include <array>
#include <cub/device/device_select.cuh>
#include <utility>
#include <vector>
#include <warpsweep/plugin.cuh>

#include "select_steps.cuh"
#include "select_tuned.cuh"

namespace quicksort {

struct Select {
  size_t n = 1 << 24;
  double keep = 0.5;
  ws::Buffer<unsigned> keys, kept, count;
  FlagScanScatter steps;
  TunedSelect tuned;

  static void describe(ws::Schema<Select>& s) {
    s.name("quicksort.select", "keeps the u32 keys above a pivot, in order");
    s.param("n", &Select::n, "keys").min(1).max(UINT32_MAX);
    s.param("keep", &Select::keep, "the share of the keys that are above the pivot").min(0).max(1);
    s.variant("flag_scan_scatter", &Select::run_steps, "a launch or more for each step")
        .covers(&Select::shape)
        .prepare(&Select::prepare_steps);
    s.variant("tuned", &Select::run_tuned, "the three steps fused").own_shape().prepare(&Select::prepare_tuned);
    s.library("cub", &Select::call_cub, "CUB's device select");
  }

  [[nodiscard]] unsigned pivot() const { return unsigned((1 - keep) * UINT32_MAX); }

  void setup(ws::Setup& s) {
    // Random keys would seldom test the edges, so a few are put there.
    const std::array<unsigned, 4> edges{pivot(), pivot() + 1, 0, UINT32_MAX};
    keys = s.input("keys", ws::Values<unsigned>(n, [edges, random = s.random<unsigned>(n)](size_t i) {
                     const size_t turn = i % 65521 - 1;
                     return turn < edges.size() ? edges[turn] : random[i];
                   }));
    kept = s.output<unsigned>("kept", n);
    count = s.output<unsigned>("count", 1);

    const auto pieces = s.in_pieces(n, [&, above = pivot()](size_t first, size_t end) {
      std::vector<unsigned> piece(end - first);
      keys.initial.fill(first, piece.size(), piece.data());
      std::erase_if(piece, [&](unsigned key) { return key <= above; });
      return piece;
    });
    std::vector<unsigned> answer;
    answer.reserve(n);
    for (const std::vector<unsigned>& piece : pieces) answer.insert(answer.end(), piece.begin(), piece.end());
    const size_t size = answer.size();
    s.work({.items = n, .bytes = (n + size) * sizeof(unsigned)});
    s.expect(count, std::vector{unsigned(size)});
    s.expect(kept.first(size), std::move(answer));
  }

  [[nodiscard]] Selection task() const { return {keys.data(), n, pivot(), kept.data(), count.data()}; }

  [[nodiscard]] ws::Shape shape(dim3 block) const { return scan_shape(n, block); }
  void prepare_steps(ws::Setup& s) { steps.prepare(s, n); }
  void run_steps(ws::Launch& launch) const { steps(launch, task()); }

  void prepare_tuned(ws::Setup& s) { tuned.prepare(s, n); }
  void run_tuned(ws::Launch& launch) const { tuned(launch, task()); }

  struct Above {
    unsigned pivot;
    __device__ bool operator()(unsigned key) const { return key > pivot; }
  };
  cudaError_t call_cub(void* workspace, size_t& bytes, cudaStream_t stream) const {
    return cub::DeviceSelect::If(workspace, bytes, keys.data(), kept.data(), count.data(), int64_t(n), Above{pivot()},
                                 stream);
  }
};

}  // namespace quicksort
