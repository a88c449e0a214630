#include "ptx/syntax.hpp"

#include <algorithm>

#include "model/text.hpp"

namespace warpsweep::ptx {
namespace {

using Kind = Type::Kind;

constexpr std::array all_types{Type{"pred", Kind::predicate, 1},
                               Type{"b8", Kind::untyped, 8},
                               Type{"b16", Kind::untyped, 16},
                               Type{"b32", Kind::untyped, 32},
                               Type{"b64", Kind::untyped, 64},
                               Type{"b128", Kind::untyped, 128},
                               Type{"u4", Kind::unsigned_integer, 4},
                               Type{"u8", Kind::unsigned_integer, 8},
                               Type{"u16", Kind::unsigned_integer, 16},
                               Type{"u32", Kind::unsigned_integer, 32},
                               Type{"u64", Kind::unsigned_integer, 64},
                               Type{"u16x2", Kind::unsigned_integer, 32, 2},
                               Type{"s4", Kind::signed_integer, 4},
                               Type{"s8", Kind::signed_integer, 8},
                               Type{"s16", Kind::signed_integer, 16},
                               Type{"s32", Kind::signed_integer, 32},
                               Type{"s64", Kind::signed_integer, 64},
                               Type{"s16x2", Kind::signed_integer, 32, 2},
                               Type{"e4m3", Kind::real, 8},
                               Type{"e5m2", Kind::real, 8},
                               Type{"e4m3x2", Kind::real, 16, 2},
                               Type{"e5m2x2", Kind::real, 16, 2},
                               Type{"f16", Kind::real, 16},
                               Type{"bf16", Kind::real, 16},
                               Type{"f16x2", Kind::real, 32, 2},
                               Type{"bf16x2", Kind::real, 32, 2},
                               Type{"tf32", Kind::real, 32},
                               Type{"f32", Kind::real, 32},
                               Type{"f64", Kind::real, 64}};

void collect(const Operand& operand, Operand::Form form, std::vector<uint32_t>& indexes) {
  if (operand.form == form) indexes.push_back(operand.index);
  for (const Operand& part : operand.parts) collect(part, form, indexes);
}

bool writes_first_operand(const Statement& statement) {
  if (statement.operands.empty() || statement.operands.front().form == Operand::Form::address) return false;
  const std::string_view name = statement.name();
  if (name == "bar" || name == "barrier") return statement.has_modifier("red");
  return name != "brx" && name != "call" && name != "nanosleep";
}

}  // namespace

std::optional<Type> find_type(std::string_view name) {
  const auto* found = std::ranges::find(all_types, name, &Type::name);
  return found == all_types.end() ? std::nullopt : std::optional(*found);
}

Type type_named(std::string_view name) { return find_type(name).value_or(Type{}); }

std::optional<Space> find_space(std::string_view name) {
  constexpr std::array<std::string_view, 6> names{"", "global", "const", "shared", "local", "param"};
  const auto* found = std::find(names.begin() + 1, names.end(), name.substr(0, name.find("::")));
  return found == names.end() ? std::nullopt : std::optional(static_cast<Space>(found - names.begin()));
}

bool Statement::has_modifier(std::string_view modifier) const { return contains(split(opcode, "."), modifier); }

std::vector<uint32_t> Statement::written_registers() const {
  std::vector<uint32_t> found;
  if (writes_first_operand(*this)) collect(operands.front(), Operand::Form::register_number, found);
  return found;
}

std::vector<uint32_t> Statement::read_registers() const {
  std::vector<uint32_t> found;
  // A wgmma adds to its first operand.
  for (size_t i = writes_first_operand(*this) && name() != "wgmma" ? 1 : 0; i < operands.size(); ++i)
    collect(operands[i], Operand::Form::register_number, found);
  if (guard) collect(*guard, Operand::Form::register_number, found);
  return found;
}

std::vector<uint32_t> Statement::targets() const {
  std::vector<uint32_t> found;
  for (const Operand& operand : operands) collect(operand, Operand::Form::label, found);
  return found;
}

}  // namespace warpsweep::ptx
