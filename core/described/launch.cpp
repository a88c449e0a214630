#include "described/launch.hpp"

#include <cmath>

#include "model/text.hpp"
#include "plan/names.hpp"

namespace warpsweep {
namespace {

using DescribedRole = BufferDescription::Role;

std::vector<Value> values_of(const CaseValues& values, const std::vector<Expression>& formulas) {
  return transformed(formulas, [&](const Expression& side) { return values.of(side); });
}

std::vector<Value> sides_of(const CaseValues& values, const Text& shape) {
  return values_of(values, values.described().aliases.read_shape(shape));
}

// `threads` over the block's side, where a part of a thread is a whole one.
Expression blocks_for(Expression threads, const std::string& side) {
  const Location where = threads.where;
  const Expression block{Expression::Kind::name, side, {}, where, side};
  return applied(Expression::Kind::ceil,
                 {applied(Expression::Kind::divide, {applied(Expression::Kind::ceil, {std::move(threads)}), block})});
}

Expression count_of_items(const Described& described, const Location& where) {
  Expression most = applied(Expression::Kind::max, {constant(int64_t{1}, where)});
  if (const std::optional<Text>& items = described.description.items) {
    most.operands.push_back(described.aliases.read(*items));
    return most;
  }
  for (const BufferDescription& buffer : described.description.buffers) {
    if (buffer.role != DescribedRole::scratch) most.operands.push_back(size_name(buffer));
  }
  return most;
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

std::vector<Expression> grid_formula(const Described& described, const VariantDescription& variant) {
  if (variant.grid) return described.aliases.read_shape(*variant.grid);
  if (!variant.threads) return {blocks_for(count_of_items(described, variant.where), "block")};
  std::vector<Expression> sides = described.aliases.read_shape(*variant.threads);
  // One number is a count for the whole block, whatever its shape.
  for (size_t i = 0; i < sides.size(); ++i)
    sides[i] = blocks_for(sides[i], std::string("block") + (sides.size() == 1 ? "" : side_suffixes.at(i)));
  return sides;
}

Dim3 wanted_grid(const CaseValues& values) {
  const VariantDescription& variant = values.variant();
  const std::optional<Text>& given = variant.grid ? variant.grid : variant.threads;
  return to_shape(values_of(values, grid_formula(values.described(), variant)), given ? given->where : variant.where,
                  variant.threads ? "`threads`" : "the grid");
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
