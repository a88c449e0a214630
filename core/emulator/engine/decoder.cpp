#include "emulator/engine/decoder.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "emulator/engine/addresses.hpp"
#include "emulator/engine/cluster.hpp"
#include "model/text.hpp"

namespace warpsweep::emulator {
namespace {

uint64_t literal_bits(const Operand& literal, const Type& type) {
  if (type.kind == Type::Kind::predicate) return literal.value != 0 ? 1 : 0;
  if (type.name != "f32" && type.name != "f64") return static_cast<uint64_t>(literal.value);
  if (literal.form == (type.bits == 32 ? Operand::Form::f32 : Operand::Form::f64))
    return static_cast<uint64_t>(literal.value);
  const double value = literal.form == Operand::Form::f32   ? std::bit_cast<float>(static_cast<uint32_t>(literal.value))
                       : literal.form == Operand::Form::f64 ? std::bit_cast<double>(literal.value)
                                                            : static_cast<double>(literal.value);
  return type.bits == 32 ? std::bit_cast<uint32_t>(static_cast<float>(value)) : std::bit_cast<uint64_t>(value);
}

bool is_async_copy(const Statement& statement) {
  return statement.name() == "cp" || statement.opcode.starts_with("st.async");
}

}  // namespace

Decoder::Decoder(FunctionSymbols& symbols, const Statement& statement, std::optional<unsigned> merged_bytes)
    : symbols(symbols), statement(statement), merged_bytes(merged_bytes) {
  for (std::string_view rest = std::string_view(statement.opcode).substr(name().size()); !rest.empty();) {
    modifiers_.push_back(rest.substr(1, rest.find('.', 1) - 1));
    rest.remove_prefix(modifiers_.back().size() + 1);
  }
}

bool Decoder::take(std::string_view modifier) { return !take_one_of({modifier}).empty(); }

std::string_view Decoder::take_one_of(Words modifiers) {
  const auto found = std::ranges::find_first_of(modifiers_, modifiers);
  if (found == modifiers_.end()) return "";
  const std::string_view taken = *std::ranges::find(modifiers, *found);
  modifiers_.erase(found);
  return taken;
}

std::string Decoder::take_starting(std::string_view start) {
  const auto found = std::ranges::find_if(modifiers_, [&](std::string_view one) { return one.starts_with(start); });
  return std::string(found == modifiers_.end() ? "" : take_one_of({*found}));
}

void Decoder::ignore(Words modifiers) {
  for (const std::string_view modifier : modifiers) take(modifier);
}

bool Decoder::has_type() const {
  return std::ranges::any_of(modifiers_, [](std::string_view one) { return find_type(one).has_value(); });
}

Type Decoder::take_type() {
  for (const std::string_view modifier : modifiers_) {
    if (const std::optional<Type> type = find_type(modifier); type && type->bits <= 64) {
      take(modifier);
      return *type;
    }
  }
  refuse();
}

Space Decoder::take_space() {
  for (const std::string_view modifier : modifiers_) {
    if (const std::optional<Space> space = find_space(modifier)) {
      take(modifier);
      return *space;
    }
  }
  return Space::generic;
}

void Decoder::require_all_taken() const {
  if (!modifiers_.empty()) refuse();
}

const Operand& Decoder::operand(size_t index) const {
  if (index >= operand_count()) fail("has too few operands");
  return statement.operands[index];
}

std::vector<Operand> Decoder::parts(size_t index) const {
  const Operand& whole = operand(index);
  if (whole.form != Operand::Form::list) return {whole};
  if (whole.parts.empty()) fail("has an empty list");
  return whole.parts;
}

bool Decoder::is_wide(const Operand& operand, const Type& type) const {
  return type.bits > 32 || (operand.is_register() && symbols.slot_of(operand).is_wide);
}

Slot Decoder::register_slot(const Operand& operand, bool is_wide) const {
  const Slot slot = symbols.slot_of(operand);
  if (slot.is_wide != is_wide) fail("has a register of the wrong size");
  return slot;
}

Slot Decoder::named_input(const Operand& operand, bool is_wide) {
  if (const std::optional<Symbol> symbol = symbols.find(operand)) {
    if (!symbol->in_frame) return constant(symbol->address + static_cast<uint64_t>(operand.value), is_wide);
    if (!is_wide || operand.value != 0) refuse();
    return symbol->in_frame->address;
  }
  if (const std::optional<Slot> special = symbols.shared.special_register(operand.name, is_wide)) return *special;
  if (operand.name.starts_with("%clock") || operand.name.starts_with("%globaltimer")) return clock(operand, is_wide);
  throw Unsupported(fmt::format("`{}` with `{}`", statement.opcode, operand.name));
}

Slot Decoder::clock(const Operand& name, bool is_wide) {
  const Slot result = symbols.temporary(is_wide);
  emit([=, shift = name.name.ends_with("_hi") ? 32 : 0](Warp& warp, LaneMask lanes) {
    warp.registers.fill(result, warp.cluster.read_clock() >> shift, lanes);
  });
  return result;
}

Slot Decoder::negated(Slot predicate) {
  const Slot result = symbols.temporary(false);
  emit([=](Warp& warp, LaneMask lanes) {
    for_each_lane(lanes,
                  [&](unsigned lane) { warp.registers.set(result, lane, warp.registers.get(predicate, lane) ^ 1); });
  });
  return result;
}

Slot Decoder::input(const Operand& operand, const Type& type, std::optional<bool> is_wide) {
  using enum Operand::Form;
  const bool wants_wide = is_wide.value_or(type.bits > 32);
  if (operand.form == list || operand.form == address || operand.form == label || operand.form == discarded)
    fail("has an operand that is no register, name or number");
  const Slot slot = operand.is_register() ? register_slot(operand, wants_wide)
                    : operand.form == name || operand.form == variable
                        ? named_input(operand, wants_wide)
                        : constant(literal_bits(operand, type), wants_wide);
  if (operand.is_negated && wants_wide) fail("negates what is no predicate");
  inputs_.push_back(slot);
  return operand.is_negated ? negated(slot) : slot;
}

Slot Decoder::output(const Operand& operand, bool is_wide) {
  if (operand.form == Operand::Form::discarded) return symbols.temporary(is_wide);
  if (!operand.is_register()) fail("writes to what is no declared register");
  return outputs_.emplace_back(register_slot(operand, is_wide));
}

Address Decoder::address(size_t index, Space space) {
  const Operand& whole = operand(index);
  if (whole.form != Operand::Form::address) fail("needs an address in square brackets");
  const Operand& base = whole.parts.front();
  const std::optional<Symbol> symbol = symbols.find(base);
  // A kernel's arguments are in constant memory. A device function's arguments are in its frame.
  if (space == Space::parameter) space = symbol ? symbol->space : symbols.is_kernel ? Space::constant : Space::local;
  if (space == Space::generic && symbol) space = symbol->space;
  const bool has_wide_base = !base.is_register() || symbols.slot_of(base).is_wide;
  return {space, input(base, type_named("b64"), has_wide_base), static_cast<uint64_t>(whole.value)};
}

MemoryAccess Decoder::access(const Address& address, AccessKind kind, unsigned bytes, bool is_estimate) {
  Kernel& kernel = symbols.shared.kernel;
  if (address.space == Space::shared || address.space == Space::generic)
    kernel.smallest_shared_access = std::min<uint64_t>(kernel.smallest_shared_access, bytes);
  const bool is_matrix = name().ends_with("matrix") || (name() == "wmma" && kind == AccessKind::load);
  const SharedPath path = name() == "cp" ? SharedPath::async_copy : is_matrix ? SharedPath::matrix : SharedPath::plain;
  kernel.sites.push_back({pc(), kind, is_estimate || merged_bytes.has_value(), path});
  return {.pc = pc(),
          .site = static_cast<uint32_t>(kernel.sites.size() - 1),
          .space = address.space,
          .kind = kind,
          .bytes = bytes,
          .alignment = bytes,
          .counted_bytes = merged_bytes.value_or(bytes),
          .is_in_library = statement.is_in_library,
          .is_read_only = statement.has_modifier("nc") || name() == "tex",
          .is_async_copy = is_async_copy(statement),
          // CUB reads whole tiles, and then ignores what lies past the end of the data.
          .needs_written = kind == AccessKind::atomic || (kind == AccessKind::load && !statement.is_in_library)};
}

Instruction& Decoder::emit(Handler run, Instruction::Flow flow) {
  Instruction instruction{.run = std::move(run), .flow = flow, .inputs = inputs_, .outputs = outputs_};
  instruction.is_move = name() == "mov";
  instruction.is_product = name() == "wgmma";
  instruction.is_async_copy = is_async_copy(statement);
  if (statement.guard) {
    instruction.has_guard = true;
    instruction.is_guard_negated = statement.guard->is_negated;
    instruction.guard = register_slot(*statement.guard, false);
  }
  return symbols.shared.kernel.instructions.emplace_back(std::move(instruction));
}

Instruction& Decoder::emit_collective(Slot members, Slot offered, Handler run) {
  Instruction& instruction = emit(std::move(run), Instruction::Flow::collective);
  instruction.collective = hash_of(statement.opcode);
  instruction.members = members;
  instruction.offered = offered;
  return instruction;
}

void Decoder::fail(const std::string& message) const {
  throw SyntaxError(statement.line, fmt::format("`{}` {}", statement.opcode, message));
}

void Decoder::refuse() const { throw Unsupported(fmt::format("the instruction `{}`", statement.opcode)); }

}  // namespace warpsweep::emulator
