#include <algorithm>
#include <bit>
#include <utility>

#include "ptx/assembler.hpp"
#include "ptx/flow.hpp"

namespace warpsweep::ptx {
namespace {

constexpr unsigned widest_access = 16;

// How many of each register's lowest bits are surely zero.
class Alignments {
 public:
  Alignments(const Function& function, const AddressOfSymbol& address_of)
      : address_of_(&address_of), zeros_(function.register_bits.size(), all_zeros) {
    for (bool has_changed = true; std::exchange(has_changed, false);) {
      for (const Statement& statement : function.statements) {
        for (const uint32_t written : statement.written_registers()) {
          const int zeros = zeros_of_result(statement);
          has_changed |= zeros < zeros_[written];
          zeros_[written] = std::min(zeros_[written], zeros);
        }
      }
    }
  }

  [[nodiscard]] int zeros_of(const Operand& operand) const {
    if (operand.is_register()) return zeros_[operand.index];
    const std::optional<uint64_t> value =
        operand.form == Operand::Form::integer ? std::optional<uint64_t>(operand.value) : (*address_of_)(operand);
    return value ? std::min(std::countr_zero(*value), all_zeros) : 0;
  }

 private:
  static constexpr int all_zeros = 16;

  [[nodiscard]] int zeros_of_result(const Statement& statement) const {
    const std::vector<Operand>& operands = statement.operands;
    if (!operands[0].is_register() || statement.opcode.find(".f") != std::string::npos) return 0;
    const auto zeros = [&](size_t i) { return i < operands.size() ? zeros_of(operands[i]) : 0; };
    const auto is = [&](const char* start) { return statement.opcode.starts_with(start); };
    if (is("mov.") || is("cvt.") || is("cvta.") || is("neg.")) return zeros(1);
    if (is("add.") || is("sub.") || is("or.") || is("xor.") || is("selp.")) return std::min(zeros(1), zeros(2));
    if (is("and.")) return std::max(zeros(1), zeros(2));
    if (is("mul.lo") || is("mul.wide")) return zeros(1) + zeros(2);
    if (is("mad.lo") || is("mad.wide")) return std::min(zeros(1) + zeros(2), zeros(3));
    if (!is("shl.")) return 0;
    const bool is_known = operands.size() == 3 && operands[2].form == Operand::Form::integer;
    return zeros(1) + (is_known ? static_cast<int>(operands[2].value & 63) : 0);
  }

  const AddressOfSymbol* address_of_;
  std::vector<int> zeros_;
};

// Accesses of one kind from one base, with nothing between them that they could not be moved past.
struct AccessGroup {
  struct Member {
    size_t statement = 0;
    unsigned bytes = 0;
  };
  unsigned alignment = 0;
  std::map<uint64_t, Member> by_offset{};
};

// Of a plain load or store of whole words, or else 0.
unsigned plain_bytes(const Statement& statement, const std::string& space) {
  const bool is_plain = statement.opcode.starts_with("ld" + space) || statement.opcode.starts_with("st" + space);
  if (!is_plain || statement.guard || statement.operands.size() != 2) return 0;
  const unsigned count = statement.has_modifier("v4") ? 4 : statement.has_modifier("v2") ? 2 : 1;
  const unsigned bytes = type_named(statement.opcode.substr(statement.opcode.rfind('.') + 1)).bits / 8;
  return bytes >= 4 ? std::min(count * bytes, widest_access) : 0;
}

void merge(AccessGroup& group, std::map<size_t, unsigned>& merged) {
  for (unsigned width = group.alignment; width >= 8; width /= 2) {
    for (auto first = group.by_offset.begin(); first != group.by_offset.end();) {
      auto end = first;
      uint64_t covered = 0;
      for (; end != group.by_offset.end() && covered < width && end->first == first->first + covered; ++end)
        covered += end->second.bytes;
      if (first->first % width != 0 || covered != width || first->second.bytes == width) {
        ++first;
        continue;
      }
      for (auto member = first; member != end; ++member) merged[member->second.statement] = member == first ? width : 0;
      first = group.by_offset.erase(first, end);
    }
  }
}

bool orders_memory(const Statement& statement) {
  constexpr std::array<std::string_view, 8> names{"bar",  "barrier", "membar", "fence",
                                                  "atom", "red",     "call",   "mbarrier"};
  return std::ranges::count(names, statement.name()) > 0;
}

// `space` is ".shared" or ".global".
void merge_within(const std::string& space, const Function& function, const Alignments& alignments,
                  const AddressOfSymbol& address_of, std::map<size_t, unsigned>& merged) {
  constexpr uint32_t no_register = UINT32_MAX;
  const std::vector<bool> starts = block_starts(function);
  std::map<uint32_t, AccessGroup> groups;  // By the base's register.
  bool are_stores = false;
  for (size_t i = 0; i < function.statements.size(); ++i) {
    const Statement& statement = function.statements[i];
    const bool is_store = statement.name() == "st";
    const bool is_in_space = statement.opcode.find(space) != std::string::npos;
    if (starts[i] || orders_memory(statement) || (is_in_space && is_store != are_stores)) {
      for (auto& [base, group] : std::exchange(groups, {})) merge(group, merged);
    }
    if (is_in_space) are_stores = is_store;
    const unsigned bytes = is_in_space ? plain_bytes(statement, space + ".") : 0;
    if (const Operand* address = bytes > 0 ? &statement.operands[is_store ? 0 : 1] : nullptr;
        address != nullptr && address->form == Operand::Form::address) {
      const Operand& base = address->parts.front();
      const uint64_t offset =
          (base.is_register() ? 0 : address_of(base).value_or(0)) + static_cast<uint64_t>(address->value);
      AccessGroup& group = groups[base.is_register() ? base.index : no_register];
      // A wide access shows how its base is aligned.
      group.alignment = std::max(
          {group.alignment, offset % bytes == 0 ? bytes : 0, std::min(1U << alignments.zeros_of(base), widest_access)});
      if (!base.is_register() && space == ".shared") group.alignment = widest_access;
      if (base.is_register() || space == ".shared") {
        const auto [member, is_new] = group.by_offset.try_emplace(offset, AccessGroup::Member{i, bytes});
        if (!is_new && !is_store && space == ".shared" && bytes <= member->second.bytes) merged[i] = 0;
      }
    }
    for (const uint32_t written : statement.written_registers()) {
      if (auto group = groups.extract(written)) merge(group.mapped(), merged);
    }
  }
  for (auto& [base, group] : groups) merge(group, merged);
}

}  // namespace

std::map<size_t, unsigned> merged_accesses(const Function& function, const AddressOfSymbol& address_of) {
  const Alignments alignments(function, address_of);
  std::map<size_t, unsigned> merged;
  for (const char* space : {".shared", ".global"}) merge_within(space, function, alignments, address_of, merged);
  return merged;
}

}  // namespace warpsweep::ptx
