// Comparisons, and choices between two values.
#include <algorithm>

#include "emulator/instructions/lanewise.hpp"
#include "emulator/instructions/real_formats.hpp"

namespace warpsweep::emulator {
namespace {

// What a comparison gives, as 0 or 1, for each way that two values can be ordered.
struct Relation {
  uint32_t less = 0, equal = 0, greater = 0, unordered = 0;

  template <class T>
  uint32_t operator()(T a, T b) const {
    const auto when = [](bool holds, uint32_t result) { return -static_cast<uint32_t>(holds) & result; };
    uint32_t result = when(a < b, less) | when(a == b, equal) | when(a > b, greater);
    if constexpr (std::is_floating_point_v<T>) result |= when(std::isunordered(a, b), unordered);
    return result;
  }
};

Relation take_relation(Decoder& decoder) {
  static const std::map<std::string_view, Relation> relations{
      {"eq", {0, 1, 0}},     {"ne", {1, 0, 1}},     {"lt", {1, 0, 0}},     {"le", {1, 1, 0}},     {"gt", {0, 0, 1}},
      {"ge", {0, 1, 1}},     {"lo", {1, 0, 0}},     {"ls", {1, 1, 0}},     {"hi", {0, 0, 1}},     {"hs", {0, 1, 1}},
      {"equ", {0, 1, 0, 1}}, {"neu", {1, 0, 1, 1}}, {"ltu", {1, 0, 0, 1}}, {"leu", {1, 1, 0, 1}}, {"gtu", {0, 0, 1, 1}},
      {"geu", {0, 1, 1, 1}}, {"num", {1, 1, 1, 0}}, {"nan", {0, 0, 0, 1}}};
  const auto found = std::ranges::find_if(relations, [&](const auto& one) { return decoder.take(one.first); });
  if (found == relations.end()) decoder.refuse();
  return found->second;
}

// The result has a bit for each element.
void compare(Decoder& decoder, const Type& type, const std::function<Slot()>& result) {
  const Relation relation = take_relation(decoder);
  const bool flushes = decoder.take("ftz");
  const std::array in{decoder.input(decoder.operand(1), type), decoder.input(decoder.operand(2), type)};
  const auto compare_as = [&]<class T>(T) { compute(decoder, result(), in, [=](T a, T b) { return relation(a, b); }); };
  if (!type.is_real()) return with_integer(decoder, type, compare_as);
  if (type.name == "f64") return compare_as(double{});
  if (type.name == "f32" && !flushes) return compare_as(float{});
  compute(decoder, result(), in, [=, format = format_of(decoder, type)](uint32_t a, uint32_t b) {
    const auto value = [&](uint32_t bits) { return real_from_bits(format, flushes ? flushed(format, bits) : bits); };
    const uint32_t first = relation(value(a), value(b));
    return type.elements == 1 ? first : first | relation(value(a >> 16), value(b >> 16)) << 1;
  });
}

// A comparison may be joined to a last operand by .and, .or or .xor.
struct Joining {
  std::string_view logic;
  Slot predicate;

  explicit Joining(Decoder& decoder)
      : logic(decoder.take_one_of({"and", "or", "xor"})),
        predicate(logic.empty() ? decoder.constant(0) : decoder.input(3, "pred")) {}

  bool operator()(bool result, bool other) const {
    return logic == "and" ? result && other : logic == "or" ? result || other : result != other;
  }
};

// setp: a second result compares the second elements of a packed type, or else is the opposite comparison.
void decode_predicate_setting(Decoder& decoder) {
  const Type type = decoder.take_type();
  const std::vector<Operand> results = decoder.parts(0);
  const Joining joining(decoder);
  if (results.size() == 1 && joining.logic.empty())
    return compare(decoder, type, [&] { return decoder.output(results[0], false); });
  const Slot found = decoder.symbols.temporary(false);
  compare(decoder, type, [&] { return found; });
  compute(decoder, found, {found, joining.predicate}, [=](uint32_t bits, bool other) {
    const bool second = type.elements == 2 ? (bits & 2) != 0 : bits == 0;
    return (joining((bits & 1) != 0, other) ? 1U : 0U) | (joining(second, other) ? 2U : 0U);
  });
  compute(decoder, decoder.output(results[0], false), {found}, [](uint32_t bits) { return bits & 1; });
  if (results.size() > 1)
    compute(decoder, decoder.output(results[1], false), {found}, [](uint32_t bits) { return bits >> 1; });
}

// set: true is 1.0 in a real result, and all ones in an integer result.
void decode_setting(Decoder& decoder) {
  const Type to = decoder.take_type();
  const Type from = decoder.take_type();
  const Joining joining(decoder);
  const Slot found = decoder.symbols.temporary(false);
  compare(decoder, from, [&] { return found; });
  const auto truth =
      to.is_real() ? real_to_bits(format_of(decoder, to), 1) : static_cast<uint32_t>(low_bits(to.bits / from.elements));
  compute(decoder, decoder.output(0), {found, joining.predicate}, [=](uint32_t bits, bool other) {
    const bool has_second = from.elements == 2 && joining((bits & 2) != 0, other);
    return (joining((bits & 1) != 0, other) ? truth : 0) | (has_second ? truth << 16 : 0);
  });
}

Instruction& select(Decoder& decoder, const Type& type, const std::function<Slot()>& predicate) {
  const std::array in{decoder.input(decoder.operand(1), type), decoder.input(decoder.operand(2), type), predicate()};
  const Slot out = decoder.output(0, type.bits > 32);
  if (out.is_wide)
    return compute(decoder, out, in, [](uint64_t a, uint64_t b, bool is_first) { return is_first ? a : b; });
  return compute(decoder, out, in, [](uint32_t a, uint32_t b, bool is_first) { return is_first ? a : b; });
}

void decode_selection(Decoder& decoder) {
  select(decoder, decoder.take_type(), [&] { return decoder.input(3, "pred"); }).spread =
      Instruction::Spread::from_selected_input;
}

void decode_selection_by_sign(Decoder& decoder) {
  const Type type = decoder.take_type();
  const Type tested = decoder.take_type();
  const bool flushes = decoder.take("ftz");
  select(decoder, type, [&] {
    const Slot is_first = decoder.symbols.temporary(false);
    compute(decoder, is_first, {decoder.input(decoder.operand(3), tested, false)}, [=](int32_t bits) {
      const auto real = std::bit_cast<float>(bits);
      return tested.is_real() ? (flushes ? flushed(real) : real) >= 0 : bits >= 0;
    });
    return is_first;
  });
}

}  // namespace

InstructionTable comparing_instructions() {
  return {{"setp", decode_predicate_setting},
          {"set", decode_setting},
          {"selp", decode_selection},
          {"slct", decode_selection_by_sign}};
}

}  // namespace warpsweep::emulator
