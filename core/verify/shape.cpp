#include "verify/shape.hpp"

#include <fmt/format.h>

#include "spec/expression.hpp"

namespace warpsweep {
namespace {

void skip_unless(bool applies, const std::string& why) {
  if (!applies) throw CaseEnded(Status::skipped, why);
}

void require_sides_fit(std::string_view what, const Dim3& shape, const Dim3& limit) {
  for (const auto& [name, side] : {std::pair{'x', &Dim3::x}, {'y', &Dim3::y}, {'z', &Dim3::z}}) {
    skip_unless(shape.*side > 0, fmt::format("the {} {} is empty", what, to_text(shape)));
    skip_unless(shape.*side <= limit.*side,
                fmt::format("the {} {} is above the limit of {} in {}", what, to_text(shape), limit.*side, name));
  }
}

}  // namespace

Dim3 read_shape(const std::string& text, uint32_t sms) {
  const Location where{fmt::format("`{}` with {} multiprocessors", text, sms)};
  try {
    std::vector<Value> sides;
    for (const Expression& side : parse_shape({text, where})) {
      sides.push_back(evaluate(side, [&](const Expression& /*sms*/) { return int64_t{sms}; }));
    }
    return to_shape(sides, where, "the grid");
  } catch (const UserError& error) {
    throw CaseEnded(Status::skipped, error.what());
  }
}

bool is_beyond_every_gpu(const Case& which) {
  constexpr double most_threads_in_a_block = 1024;
  return which.launch && read_shape(which.launch->block, 0).volume() > most_threads_in_a_block;
}

void require_block_fits(const Dim3& block, const DeviceLimits& limits) {
  skip_unless(
      block.volume() <= static_cast<double>(limits.threads_per_block),
      fmt::format("a block of {} threads is above the device's limit of {}", to_text(block), limits.threads_per_block));
  require_sides_fit("block", block, limits.block);
}

void require_grid_fits(const Dim3& grid, const DeviceLimits& limits) { require_sides_fit("grid", grid, limits.grid); }

void require_kernel_fits(const ws_kernel& kernel, const DeviceLimits& limits) {
  const Dim3 block = to_dim3(kernel.block);
  if (block == Shape{}.block)
    throw CaseEnded(Status::failed, "there is no swept shape here; launch through launch.with(grid, block)");
  require_block_fits(block, limits);
  require_grid_fits(to_dim3(kernel.grid), limits);
  skip_unless(block.volume() <= kernel.max_threads,
              fmt::format("a block of {} threads is above this kernel's limit of {}, which {}its launch bounds set",
                          to_text(block), kernel.max_threads,
                          kernel.registers > 0 ? fmt::format("its {} registers or ", kernel.registers) : ""));
  skip_unless(kernel.shared_bytes <= limits.shared_bytes_per_block,
              fmt::format("{} bytes of shared memory are above the device's limit of {}", kernel.shared_bytes,
                          limits.shared_bytes_per_block));
}

Dim3 choose_grid(const Launch& launch, LaunchKind kind, std::optional<Dim3> wanted, uint64_t items,
                 const Device& device) {
  const bool is_auto = launch.grid == "auto";
  const bool needs_wanted = is_auto || kind == LaunchKind::covers;
  if (wanted && needs_wanted && wanted->volume() == 0) {
    throw CaseEnded(Status::failed,
                    fmt::format("its `shape` function gives an empty grid, {}: `shape` sees the parameters and knobs, "
                                "but not what `setup` assigns; and ws::blocks_for rounds up where `/` does not",
                                to_text(*wanted)));
  }
  if (!wanted && needs_wanted) {
    if (items == 0) {
      throw CaseEnded(Status::failed,
                      "the `auto` grid is empty: neither work() nor a shape function of the variant counts anything");
    }
    wanted = Dim3{(items - 1) / static_cast<uint64_t>(read_shape(launch.block, 0).volume()) + 1};
  }
  const Dim3& most = device.limits().grid;
  Dim3 grid = is_auto ? *wanted : read_shape(launch.grid, device.info().sms);
  if (kind == LaunchKind::covers) {
    skip_unless(grid.x >= wanted->x && grid.y >= wanted->y && grid.z >= wanted->z,
                fmt::format("the grid {} is too small: this variant needs {} to cover the problem", to_text(grid),
                            to_text(*wanted)));
  } else if (is_auto) {
    grid = {std::min(grid.x, most.x), std::min(grid.y, most.y), std::min(grid.z, most.z)};
  }
  require_grid_fits(grid, device.limits());
  return grid;
}

}  // namespace warpsweep
