// Turns one PTX statement into instructions.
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

// What a decoding function uses to read its statement and emit instructions. The function must take each modifier that
// it knows: any modifier left over makes the statement unsupported. Operands of an unknown form throw SyntaxError.
class Decoder {
 public:
  using Words = std::initializer_list<std::string_view>;

  // `merged_bytes` is the statement's entry in the result of merged_accesses, if there is one.
  Decoder(FunctionSymbols& symbols, const Statement& statement, std::optional<unsigned> merged_bytes);

  FunctionSymbols& symbols;
  const Statement& statement;
  const std::optional<unsigned> merged_bytes;

  [[nodiscard]] std::string_view name() const { return statement.name(); }
  bool take(std::string_view modifier);
  // Returns the modifier taken, or "" if there is none. The result views the caller's word, so a handler may keep it.
  std::string_view take_one_of(Words modifiers);
  std::string take_starting(std::string_view start);
  void ignore(Words modifiers);
  // Each takes the first type, or state space, that is left among the modifiers.
  Type take_type();
  Space take_space();
  [[nodiscard]] bool has_type() const;
  void require_all_taken() const;

  [[nodiscard]] size_t operand_count() const { return statement.operands.size(); }
  [[nodiscard]] const Operand& operand(size_t index) const;
  // The elements of a list operand, or else the operand itself.
  [[nodiscard]] std::vector<Operand> parts(size_t index) const;
  // Whether the operand is a 64-bit register, or the type has 64 bits. Only ld, st and cvt let the two widths differ.
  [[nodiscard]] bool is_wide(const Operand& operand, const Type& type) const;

  // The type says what a literal means. With no `is_wide`, the slot has the type's width.
  Slot input(const Operand& operand, const Type& type, std::optional<bool> is_wide = {});
  Slot input(size_t index, std::string_view type = "b32") { return input(operand(index), type_named(type)); }
  Slot output(const Operand& operand, bool is_wide);
  Slot output(size_t index, bool is_wide = false) { return output(operand(index), is_wide); }
  Slot constant(uint64_t value, bool is_wide = false) { return symbols.shared.constant(value, is_wide); }
  Address address(size_t index, Space space);
  // Describes a memory access by the next instruction to be emitted, and adds the access to the kernel's sites.
  MemoryAccess access(const Address& address, AccessKind kind, unsigned bytes, bool is_estimate = false);

  // The offset of the next instruction to be emitted.
  [[nodiscard]] CodeOffset pc() const { return static_cast<CodeOffset>(symbols.shared.kernel.instructions.size()); }
  // The new instruction gets the statement's guard, and every input and output that has been asked for so far.
  Instruction& emit(Handler run, Instruction::Flow flow = Instruction::Flow::next);
  Instruction& emit_collective(Slot members, Slot offered, Handler run);

  [[noreturn]] void fail(const std::string& message) const;
  [[noreturn]] void refuse() const;

 private:
  Slot register_slot(const Operand& operand, bool is_wide) const;
  Slot named_input(const Operand& operand, bool is_wide);
  Slot clock(const Operand& name, bool is_wide);
  Slot negated(Slot predicate);

  std::vector<std::string_view> modifiers_;
  std::vector<Slot> inputs_, outputs_;
};

}  // namespace warpsweep::emulator
