#include "described/launch.hpp"

#include <cmath>

#include "model/text.hpp"

namespace warpsweep {
namespace {

using DescribedRole = BufferDescription::Role;

std::vector<Value> sides_of(const CaseValues& values, const Text& shape) {
  std::vector<Value> sides;
  for (const Expression& side : values.described().aliases.read_shape(shape)) sides.push_back(values.of(side));
  return sides;
}

// A part of a thread is a whole one.
Dim3 threads_of(const CaseValues& values, const Text& threads) {
  std::vector<Value> sides = sides_of(values, threads);
  for (Value& side : sides) {
    if (auto* real = std::get_if<double>(&side)) *real = std::ceil(*real);
  }
  return to_shape(sides, threads.where, "`threads`");
}

// An amount that only a rate is made from, so that n^3 / 3 need not be whole.
uint64_t amount_of(const CaseValues& values, const Text& text) {
  const double amount = to_real(values.of(text), text.where, "work");
  if (amount < 0 || amount >= 0x1p64) text.where.fail("work must be from 0 to 2^64");
  return static_cast<uint64_t>(std::round(amount));
}

}  // namespace

Dim3 default_block(const CaseValues& values) {
  const std::optional<Text>& block = values.variant().block;
  return block ? to_shape(sides_of(values, *block), block->where, "the block")
               : find_named(values.described().benchmark.variants, values.which().variant)->block;
}

std::string about_replaced_block(const CaseValues& values) {
  const std::optional<Launch>& launch = values.which().launch;
  if (!launch || !values.variant().block) return "";
  const std::string own = to_text(default_block(values));
  if (own == launch->block) return "";
  return fmt::format("; the sweep's block {} replaced this variant's own, {}, which `own_block: true` would keep",
                     launch->block, own);
}

Dim3 wanted_grid(const CaseValues& values) {
  const VariantDescription& variant = values.variant();
  if (variant.grid) return to_shape(sides_of(values, *variant.grid), variant.grid->where, "the grid");
  const auto blocks_for = [&](uint64_t threads, const char* side) {
    return (threads - 1) / values.count_of({side, variant.where}, "the block") + 1;
  };
  if (variant.threads) {
    const Dim3 threads = threads_of(values, *variant.threads);
    // One number is a count for the whole block, whatever its shape.
    if (values.described().aliases.read_shape(*variant.threads).size() == 1) return {blocks_for(threads.x, "block")};
    return {blocks_for(threads.x, "block.x"), blocks_for(threads.y, "block.y"), blocks_for(threads.z, "block.z")};
  }
  uint64_t largest = 1;
  for (const BufferDescription& buffer : values.described().description.buffers) {
    if (buffer.role != DescribedRole::scratch) largest = std::max(largest, values.size_of(buffer));
  }
  const uint64_t items = work_of(values).items;
  return {blocks_for(items > 0 ? items : largest, "block")};
}

uint64_t dynamic_shared_bytes(const CaseValues& values) {
  const std::optional<Text>& shared = values.variant().shared;
  return shared ? values.count_of(*shared, "`shared`") : 0;
}

std::optional<Dim3> cluster_of(const CaseValues& values) {
  const std::optional<Text>& cluster = values.variant().cluster;
  return cluster ? std::optional(to_shape(sides_of(values, *cluster), cluster->where, "the cluster")) : std::nullopt;
}

ws_work work_of(const CaseValues& values) {
  const Description& description = values.described().description;
  ws_work work{sizeof(ws_work), WS_THROUGH_MEMORY, 0, 0, 0};
  for (const BufferDescription& buffer : description.buffers) {
    if (buffer.role == DescribedRole::scratch) continue;
    work.bytes += (buffer.role == DescribedRole::inout ? 2 : 1) * values.size_of(buffer) * values.type_of(buffer).bytes;
  }
  if (description.items) work.items = amount_of(values, *description.items);
  if (description.bytes) work.bytes = amount_of(values, *description.bytes);
  if (description.flops) work.flops = amount_of(values, *description.flops);
  return work;
}

}  // namespace warpsweep
