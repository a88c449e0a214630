// The registers that say where a thread is, such as %tid.x.
#pragma once

#include <functional>
#include <optional>
#include <string_view>

#include "emulator/findings/finding.hpp"
#include "model/case.hpp"

namespace warpsweep::emulator {

// The emulator claims few SMs, so that a grid given in `sms` stays small.
constexpr unsigned emulated_sms = 4;

struct LaunchShape {
  Dim3 grid, block, cluster;
  uint64_t shared_bytes = 0;    // Dynamic shared memory only.
  uint64_t grid_workspace = 0;  // The address that a cooperative grid synchronises through, or else 0.

  [[nodiscard]] unsigned cluster_blocks() const { return static_cast<unsigned>(cluster.volume()); }
  [[nodiscard]] unsigned block_warps() const {
    return (static_cast<unsigned>(block.volume()) + warp_size - 1) / warp_size;
  }
  // The grid, counted in clusters.
  [[nodiscard]] Dim3 clusters() const { return {grid.x / cluster.x, grid.y / cluster.y, grid.z / cluster.z}; }
  // The number in the grid of a cluster's block.
  [[nodiscard]] uint64_t block_number(uint64_t cluster_number, unsigned rank) const;
};

struct SpecialRegister {
  // Whether `value` takes the block's number, or else the thread's number in the block. No register depends on both.
  bool is_of_block = false;
  std::function<uint64_t(const LaunchShape&, uint64_t number)> value;
};

std::optional<SpecialRegister> find_special_register(std::string_view name);

}  // namespace warpsweep::emulator
