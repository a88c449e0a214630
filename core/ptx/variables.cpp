#include "ptx/variables.hpp"

#include <bit>

namespace warpsweep::ptx {
namespace {

constexpr uint64_t most_variable_bytes = uint64_t{1} << 36;
constexpr uint64_t most_alignment = 1 << 16;

struct Element {
  Type type;
  uint64_t bytes = 0;  // With all its components.
  uint64_t alignment = 1;
};

Element read_element(Tokens& tokens) {
  Element element;
  uint64_t components = 1;
  bool is_about_pointee = false;
  while (tokens.is_at_directive()) {
    const std::string_view word = tokens.next().substr(1);
    if (word == "align") {
      const uint64_t alignment = tokens.count(most_alignment);
      if (!std::has_single_bit(alignment)) tokens.fail("an alignment must be a power of two");
      if (!is_about_pointee) element.alignment = alignment;
    } else if (word == "v2" || word == "v4") {
      components = word == "v2" ? 2 : 4;
    } else if (word == "attribute") {
      tokens.skip_past(")");
    } else if (word == "ptr" || find_space(word)) {
      is_about_pointee = true;
    } else {
      element.type = type_named(word.ends_with("ref") ? "b64" : word);  // A .texref is a handle.
      if (element.type.bits < 8) tokens.fail("`." + std::string(word) + "` is no type of a variable");
    }
  }
  if (element.type.bits == 0) tokens.fail_expecting("a type");
  element.bytes = components * element.type.bits / 8;
  element.alignment = std::max(element.alignment, element.bytes);
  return element;
}

// `name`, `generic(name)`, or either plus a number.
void read_pointer(Tokens& tokens, Variable& variable) {
  const bool is_wrapped = tokens.take("generic");
  if (is_wrapped) tokens.expect("(");
  Variable::Pointer pointer{variable.contents.size(), std::string(tokens.name())};
  if (is_wrapped) tokens.expect(")");
  if (tokens.peek() == "+") pointer.offset = tokens.constant().value;
  variable.pointers.push_back(std::move(pointer));
}

void read_value(Tokens& tokens, const Type& type, Variable& variable) {
  std::array<int64_t, 2> bits{};
  if (tokens.is_at_name()) {
    if (type.bits != 64) tokens.fail("an address needs 64 bits");
    read_pointer(tokens, variable);
  } else {
    const Operand number = tokens.constant();
    const bool is_narrowed = type.name == "f32" && number.form == Operand::Form::f64;
    bits[0] =
        is_narrowed ? std::bit_cast<int32_t>(static_cast<float>(std::bit_cast<double>(number.value))) : number.value;
    // A packed struct has each byte of a pointer apart, as `0xFF00(name)`. The first stands for them all.
    if (tokens.take("(")) {
      if (number.value == 0xFF) read_pointer(tokens, variable);
      for (int depth = 1; depth > 0;) {
        const std::string_view token = tokens.next();
        depth += static_cast<int>(token == "(") - static_cast<int>(token == ")");
      }
    }
  }
  variable.contents.append(reinterpret_cast<const char*>(bits.data()), type.bits / 8);
}

void read_contents(Tokens& tokens, const Type& type, Variable& variable) {
  size_t depth = 0;
  do {
    while (tokens.take("{")) ++depth;
    if (tokens.peek() != "}") read_value(tokens, type, variable);
    while (depth > 0 && tokens.take("}")) --depth;
  } while (depth > 0 && tokens.take(","));
  if (depth > 0) tokens.expect("}");
  if (variable.bytes == 0) variable.bytes = variable.contents.size();
  const bool has_loose_pointer = !variable.pointers.empty() && variable.pointers.back().at + 8 > variable.bytes;
  if (variable.contents.size() > variable.bytes || has_loose_pointer)
    tokens.fail("`" + variable.name + "` is given more values than it holds");
}

Variable read_variable(Tokens& tokens, const Element& element, Space space) {
  Variable variable{std::string(tokens.name()), space, element.bytes, element.alignment};
  while (tokens.take("[")) {
    variable.bytes *=
        tokens.peek() == "]" ? 0 : tokens.count(most_variable_bytes / std::max<uint64_t>(variable.bytes, 1));
    tokens.expect("]");
  }
  if (tokens.take("=")) read_contents(tokens, element.type, variable);
  return variable;
}

}  // namespace

std::vector<Variable> read_variables(Tokens& tokens, Space space, bool is_extern) {
  const Element element = read_element(tokens);
  std::vector<Variable> variables;
  do {
    variables.push_back(read_variable(tokens, element, space));
    variables.back().is_extern = is_extern;
  } while (tokens.take(","));
  tokens.expect(";");
  return variables;
}

std::vector<Variable> read_parameters(Tokens& tokens) {
  std::vector<Variable> parameters;
  if (!tokens.take("(") || tokens.take(")")) return parameters;
  do {
    if (tokens.peek() == ".reg") throw Unsupported("a function whose parameters are registers");
    tokens.expect(".param");
    parameters.push_back(read_variable(tokens, read_element(tokens), Space::parameter));
  } while (tokens.take(","));
  tokens.expect(")");
  return parameters;
}

}  // namespace warpsweep::ptx
