#include "emulator/engine/special_registers.hpp"

#include <map>

namespace warpsweep::emulator {
namespace {

uint64_t side_of(const Dim3& shape, size_t axis) { return std::array{shape.x, shape.y, shape.z}.at(axis); }

uint64_t index_in(const Dim3& shape, uint64_t number, size_t axis) {
  return std::array{number % shape.x, number / shape.x % shape.y, number / shape.x / shape.y}.at(axis);
}

SpecialRegister always(uint64_t value) {
  return {false, [value](const LaunchShape&, uint64_t) { return value; }};
}

uint64_t number_in(const Dim3& shape, const std::function<uint64_t(size_t axis)>& index) {
  return index(0) + shape.x * (index(1) + shape.y * index(2));
}

uint64_t index_in_cluster(const LaunchShape& shape, uint64_t block, size_t axis) {
  return index_in(shape.grid, block, axis) % side_of(shape.cluster, axis);
}

uint64_t rank_in_cluster(const LaunchShape& shape, uint64_t block) {
  return number_in(shape.cluster, std::bind_front(index_in_cluster, shape, block));
}

std::optional<SpecialRegister> find_with_axis(std::string_view name, size_t axis) {
  using Shape = const LaunchShape&;
  if (name == "%tid") return {{false, [=](Shape shape, uint64_t n) { return index_in(shape.block, n, axis); }}};
  if (name == "%ntid") return {{false, [=](Shape shape, uint64_t) { return side_of(shape.block, axis); }}};
  if (name == "%ctaid") return {{true, [=](Shape shape, uint64_t n) { return index_in(shape.grid, n, axis); }}};
  if (name == "%nctaid") return {{false, [=](Shape shape, uint64_t) { return side_of(shape.grid, axis); }}};
  if (name == "%clusterid")
    return {
        {true, [=](Shape shape, uint64_t n) { return index_in(shape.grid, n, axis) / side_of(shape.cluster, axis); }}};
  if (name == "%nclusterid") return {{false, [=](Shape shape, uint64_t) { return side_of(shape.clusters(), axis); }}};
  if (name == "%cluster_ctaid")
    return {{true, [=](Shape shape, uint64_t n) { return index_in_cluster(shape, n, axis); }}};
  if (name == "%cluster_nctaid") return {{false, [=](Shape shape, uint64_t) { return side_of(shape.cluster, axis); }}};
  return {};
}

SpecialRegister lane_mask(uint64_t (*of_own_bit)(uint64_t)) {
  return {false, [=](const LaunchShape&, uint64_t thread) { return of_own_bit(uint64_t{1} << thread % warp_size); }};
}

}  // namespace

uint64_t LaunchShape::block_number(uint64_t cluster_number, unsigned rank) const {
  if (cluster_blocks() == 1) return cluster_number;
  return number_in(grid, [&](size_t axis) {
    return index_in(clusters(), cluster_number, axis) * side_of(cluster, axis) + index_in(cluster, rank, axis);
  });
}

std::optional<SpecialRegister> find_special_register(std::string_view name) {
  if (name.ends_with(".x") || name.ends_with(".y") || name.ends_with(".z"))
    return find_with_axis(name.substr(0, name.size() - 2), static_cast<size_t>(name.back() - 'x'));
  using Shape = const LaunchShape&;
  static const std::map<std::string_view, SpecialRegister> all{
      {"WARP_SZ", always(warp_size)},
      {"%laneid", {false, [](Shape, uint64_t thread) { return thread % warp_size; }}},
      {"%warpid", {false, [](Shape, uint64_t thread) { return thread / warp_size; }}},
      {"%nwarpid", always(64)},
      {"%smid", {true, [](Shape, uint64_t block) { return block % emulated_sms; }}},
      {"%nsmid", always(emulated_sms)},
      {"%gridid", always(1)},
      {"%cluster_ctarank", {true, rank_in_cluster}},
      {"%cluster_nctarank", {false, [](Shape shape, uint64_t) { return shape.cluster_blocks(); }}},
      {"%is_explicit_cluster", {false, [](Shape shape, uint64_t) { return shape.cluster_blocks() > 1; }}},
      {"%lanemask_eq", lane_mask([](uint64_t bit) { return bit; })},
      {"%lanemask_lt", lane_mask([](uint64_t bit) { return bit - 1; })},
      {"%lanemask_le", lane_mask([](uint64_t bit) { return 2 * bit - 1; })},
      {"%lanemask_ge", lane_mask([](uint64_t bit) { return ~(bit - 1); })},
      {"%lanemask_gt", lane_mask([](uint64_t bit) { return ~(2 * bit - 1); })},
      {"%dynamic_smem_size", {false, [](Shape shape, uint64_t) { return shape.shared_bytes; }}},
      {"%envreg1", {false, [](Shape shape, uint64_t) { return shape.grid_workspace >> 32; }}},
      {"%envreg2", {false, [](Shape shape, uint64_t) { return shape.grid_workspace; }}}};
  const auto found = all.find(name);
  return found == all.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace warpsweep::emulator
