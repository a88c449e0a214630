// Turns one statement into instructions. What decodes it takes each modifier that it knows, and any that is left makes
// the statement unsupported. Operands that ptxas would refuse throw a SyntaxError.
#pragma once

#include "emulator/engine/memory_access.hpp"
#include "emulator/engine/symbols.hpp"

namespace warpsweep::emulator {

// Where an access goes: a slot plus an offset, in a space.
struct Address {
  Space space = Space::generic;
  Slot base;
  uint64_t offset = 0;

  [[nodiscard]] Lanes<uint64_t> in(const Registers& registers) const {
    Lanes<uint64_t> addresses;
    if (base.is_wide) {
      for (unsigned lane = 0; lane < warp_size; ++lane) addresses[lane] = registers.at<uint64_t>(base, lane) + offset;
    } else {
      for (unsigned lane = 0; lane < warp_size; ++lane)
        addresses[lane] = static_cast<uint32_t>(registers.at<uint32_t>(base, lane) + offset);
    }
    return addresses;
  }
};

class Decoder {
 public:
  using Words = std::initializer_list<std::string_view>;

  // `merged_bytes` is what merged_accesses says of it.
  Decoder(FunctionSymbols& symbols, const Statement& statement, std::optional<unsigned> merged_bytes);

  FunctionSymbols& symbols;
  const Statement& statement;
  const std::optional<unsigned> merged_bytes;

  [[nodiscard]] std::string_view name() const { return statement.name(); }
  bool take(std::string_view modifier);
  // Empty if it has none of them. It views the caller's own word, so a handler may keep it.
  std::string_view take_one_of(Words modifiers);
  std::string take_starting(std::string_view start);
  void ignore(Words modifiers);
  // Each takes the first that is left.
  Type take_type();
  Space take_space();
  [[nodiscard]] bool has_type() const;
  void require_all_taken() const;

  [[nodiscard]] size_t operand_count() const { return statement.operands.size(); }
  [[nodiscard]] const Operand& operand(size_t index) const;
  // Those of a list, or else the operand itself.
  [[nodiscard]] std::vector<Operand> parts(size_t index) const;
  // Whether it is a wide register, or else whether the type is wide. Only ld, st and cvt let the two differ.
  [[nodiscard]] bool is_wide(const Operand& operand, const Type& type) const;

  // The type says what a literal means. With no `is_wide`, the slot has the type's width.
  Slot input(const Operand& operand, const Type& type, std::optional<bool> is_wide = {});
  Slot input(size_t index, std::string_view type = "b32") { return input(operand(index), type_named(type)); }
  Slot output(const Operand& operand, bool is_wide);
  Slot output(size_t index, bool is_wide = false) { return output(operand(index), is_wide); }
  Slot constant(uint64_t value, bool is_wide = false) { return symbols.shared.constant(value, is_wide); }
  Address address(size_t index, Space space);
  // For the next instruction that is emitted.
  MemoryAccess access(const Address& address, AccessKind kind, unsigned bytes, bool is_estimate = false);

  // Of the next instruction that is emitted.
  [[nodiscard]] CodeOffset pc() const { return static_cast<CodeOffset>(symbols.shared.kernel.instructions.size()); }
  // It has the statement's guard, and the inputs and outputs that have been asked for.
  Instruction& emit(Handler run, Instruction::Flow flow = Instruction::Flow::next);
  Instruction& emit_collective(Slot members, Slot offered, Handler run);

  [[noreturn]] void fail(const std::string& message) const;
  [[noreturn]] void refuse() const;

 private:
  Slot register_slot(const Operand& operand, bool is_wide) const;
  Slot named_input(const Operand& operand, bool is_wide);
  Slot negated(Slot predicate);

  std::vector<std::string_view> modifiers_;
  std::vector<Slot> inputs_, outputs_;
};

}  // namespace warpsweep::emulator
