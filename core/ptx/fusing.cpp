#include <algorithm>
#include <utility>

#include "ptx/assembler.hpp"
#include "ptx/flow.hpp"

namespace warpsweep::ptx {
namespace {

// What follows the name, such as ".ftz.f32", if it is arithmetic on reals that may be fused.
std::string fusable_modifiers(const Statement& statement) {
  std::string modifiers = statement.opcode.substr(statement.name().size());
  const std::optional<Type> type =
      find_type(std::string_view(modifiers).substr(modifiers.starts_with(".ftz.") ? 5 : 1));
  const bool is_plain = !statement.guard && statement.operands.size() == 3 && statement.operands[0].is_register();
  return type && type->is_real() && is_plain ? modifiers : "";
}

// The product's register is free, so it holds whichever operand must be negated.
void fuse(Statement& product, Statement& sum, const std::string& modifiers) {
  const Operand result = product.operands[0];
  const bool is_first = sum.operands[1].is_register() && sum.operands[1].index == result.index;
  std::vector<Operand> operands{sum.operands[0], product.operands[1], product.operands[2],
                                sum.operands[is_first ? 2 : 1]};
  if (sum.name() == "add") {
    product.opcode = "nop";
    product.operands.clear();
  } else {
    Operand& negated = operands[is_first ? 3 : 1];
    product.opcode = "neg" + modifiers;
    product.operands = {result, std::exchange(negated, result)};
  }
  sum.opcode = "fma.rn" + modifiers;
  sum.operands = std::move(operands);
}

}  // namespace

void fuse_multiply_adds(Function& function) {
  constexpr size_t none = SIZE_MAX;
  std::vector<Statement>& statements = function.statements;
  std::vector<unsigned> reads(function.register_bits.size());
  for (const Statement& statement : statements) {
    for (const uint32_t one : statement.read_registers()) ++reads[one];
  }
  const std::vector<bool> starts = block_starts(function);
  std::vector<size_t> last_write(reads.size(), none);
  for (size_t i = 0, block = 0; i < statements.size(); ++i) {
    if (starts[i]) block = i;
    const bool is_sum = statements[i].opcode.starts_with("add.") || statements[i].opcode.starts_with("sub.");
    const std::string modifiers = is_sum ? fusable_modifiers(statements[i]) : "";
    for (const uint32_t term : modifiers.empty() ? std::vector<uint32_t>{} : statements[i].read_registers()) {
      const size_t at = last_write[term];
      if (at == none || at < block || reads[term] != 1 || statements[at].opcode != "mul" + modifiers) continue;
      const auto is_changed = [&](uint32_t factor) { return last_write[factor] != none && last_write[factor] >= at; };
      if (fusable_modifiers(statements[at]).empty() || std::ranges::any_of(statements[at].read_registers(), is_changed))
        continue;
      fuse(statements[at], statements[i], modifiers);
      // The negation moves to just before its use, where its operand is ready.
      std::rotate(&statements[at], &statements[at + 1], &statements[i]);
      for (size_t moved = at; moved < i; ++moved) {
        for (const uint32_t one : statements[moved].written_registers()) last_write[one] = moved;
      }
      break;
    }
    for (const uint32_t one : statements[i].written_registers()) last_write[one] = i;
  }
}

}  // namespace warpsweep::ptx
