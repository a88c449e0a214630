#include "described/call/passing.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <span>

#include "described/call/arguments.hpp"
#include "model/text.hpp"
#include "plan/inference.hpp"

namespace warpsweep {
namespace {

constexpr uint32_t pointer_bytes = 8;

PassedArgument pointer_into_buffer(const CaseValues& values, const Argument& argument) {
  const BufferDescription& buffer = *argument.buffer;
  const int64_t index = argument.value ? to_integer(values.of(*argument.value), argument.text.where, "an offset") : 0;
  if (index < 0 || (index > 0 && static_cast<uint64_t>(index) > values.size_of(buffer)))
    argument.text.where.fail(fmt::format("this lies outside `{}`, at index {}", buffer.name, index));
  return {word_argument(0),
          {{.buffer = &buffer,
            .offset = static_cast<uint64_t>(index) * values.type_of(buffer).bytes,
            .index = argument.value}}};
}

// The index among `choices` of a tensor map's count of bytes.
uint32_t choice_among(const std::array<uint64_t, 4>& choices, const CaseValues& values,
                      const std::optional<Text>& given) {
  const auto* found = std::ranges::find(choices, given ? values.count_of(*given, "a count of bytes") : 0);
  if (found == choices.end()) given->where.fail(fmt::format("this must be one of {}", fmt::join(choices, ", ")));
  return static_cast<uint32_t>(found - choices.begin());
}

PassedArgument tensor_map_from(const CaseValues& values, const Argument& argument) {
  const TensorMapDescription& given = *argument.map;
  PassedArgument::Link link = pointer_into_buffer(values, argument.parts.front()).links.front();
  const Text type = given.type.value_or(Text{std::string(values.type_of(*link.buffer).name), given.where});
  const auto* known = std::ranges::find(tensor_map_types, lower(type.text));
  if (known == tensor_map_types.end())
    type.where.fail(
        fmt::format("a tensor map's `type` is one of {}, and not {}", fmt::join(tensor_map_types, ", "), type.text));
  TensorMap map{.type = static_cast<uint32_t>(known - tensor_map_types.begin()),
                .swizzle = choice_among(swizzle_bytes, values, given.swizzle),
                .promotion = choice_among(promotion_bytes, values, given.promotion),
                .fills_with_nan = given.fills_with_nan};
  const auto add = [&]<class Side>(std::vector<Side>& sides, const std::vector<Text>& texts) {
    for (const Text& text : texts)
      sides.push_back(static_cast<Side>(std::min<uint64_t>(values.count_of(text, "a side"), ~Side{0})));
  };
  add(map.sizes, given.sizes);
  add(map.strides, given.strides);
  add(map.box, given.box);
  add(map.steps, given.steps);
  link.map = std::move(map);
  link.where = given.where;
  for (const Argument& number : std::span(argument.parts).subspan(1)) link.map_numbers.push_back(*number.value);
  return {std::string(tensor_map_bytes, '\0'), {std::move(link)}};
}

bool is_real_number(const Value& value, const Argument& argument) {
  return std::holds_alternative<double>(value) || is_written_as_real(argument.text.text);
}

long double exact_number(const Value& value) {
  const auto* whole = std::get_if<int64_t>(&value);
  return whole != nullptr ? static_cast<long double>(*whole) : std::get<double>(value);
}

// Empty if the type cannot hold the number.
std::string bytes_of_number(const ElementType& type, long double number) {
  uint64_t bits = 0;
  const bool fits =
      store_number(type, number, &bits) && std::isfinite(number_value(type, &bits)) == std::isfinite(number);
  return fits ? word_argument(bits).substr(0, type.bytes) : "";
}

PassedArgument field_from(const CaseValues& values, const Argument& argument, const std::optional<Text>& given_type) {
  if (given_type && (argument.buffer != nullptr || !argument.value))
    given_type->where.fail("only a number takes a type here");
  if (argument.map != nullptr) return tensor_map_from(values, argument);
  if (argument.buffer != nullptr) return pointer_into_buffer(values, argument);
  if (!argument.value) return {word_argument(0)};
  const Location& where = argument.text.where;
  const Value value = values.of(*argument.value);
  if (is_word(value)) where.fail(fmt::format("a field cannot be the word `{}`", to_text(value)));
  const Text name = given_type.value_or(Text{is_real_number(value, argument) ? "f32"
                                             : exact_number(value) < 0       ? "i32"
                                                                             : "u32"});
  const ElementType* type = find_element_type(name.text);
  if (type == nullptr)
    name.where.fail(fmt::format("unknown type `{}`; {}", name.text, suggest(name.text, element_type_names())));
  const std::string bytes = bytes_of_number(*type, exact_number(value));
  if (bytes.empty())
    where.fail(fmt::format("{} cannot hold {}; give the field's type, as in {{i64: n}}", type->name, to_text(value)));
  return {bytes, {}, {{0, type, *argument.value}}};
}

PassedArgument struct_from(const CaseValues& values, const Argument& argument) {
  const StructDescription& given = *argument.structure;
  PassedArgument passed;
  for (size_t i = 0; i < given.fields.size(); ++i) {
    const auto& [offset, text, type] = given.fields[i];
    PassedArgument field = field_from(values, argument.parts[i], type);
    if (offset < passed.bytes.size())
      text.where.fail(fmt::format("this field starts at byte {}, within the one before it", offset));
    if (offset + field.bytes.size() > given.bytes)
      text.where.fail(
          fmt::format("this field of {} ends beyond the struct's `size`", counted(field.bytes.size(), "byte")));
    passed.bytes.resize(offset);
    passed.bytes += field.bytes;
    for (PassedArgument::Link& link : field.links) passed.links.emplace_back(std::move(link)).place = offset;
    for (PassedArgument::Number& number : field.numbers) passed.numbers.emplace_back(std::move(number)).place = offset;
  }
  passed.bytes.resize(given.bytes);
  return passed;
}

class ArgumentPasser {
 public:
  ArgumentPasser(const CaseValues& values, const BuiltKernel& kernel, const Argument& argument, size_t index)
      : values_(&values),
        kernel_(&kernel),
        argument_(&argument),
        parameter_(&kernel.parameters[index]),
        index_(index) {}

  [[nodiscard]] PassedArgument pass() const {
    if (argument_->structure != nullptr) return whole(struct_from(*values_, *argument_), "a struct");
    if (argument_->map != nullptr) return whole(tensor_map_from(*values_, *argument_), "a tensor map");
    if (argument_->buffer != nullptr) return pass_buffer(*argument_->buffer);
    if (parameter_->default_bits && parameter_->bytes <= sizeof(uint64_t))
      return {word_argument(*parameter_->default_bits)};
    const Value value = argument_->value ? values_->of(*argument_->value) : Value(int64_t{0});
    if (parameter_->is_pointer() && value != Value(int64_t{0})) refuse("a number");
    if (!argument_->value) require_pointer("a null pointer");
    return parameter_->is_pointer() ? PassedArgument{word_argument(0)} : pass_number(value);
  }

 private:
  [[noreturn]] void refuse(const std::string& what, const std::string& advice = "") const {
    argument_->text.where.fail(fmt::format(
        "`{}` is {}, but parameter {} of {} {}{}", argument_->text.text, what, index_ + 1, kernel_->signature(),
        parameter_->type.empty() ? "has " + counted(parameter_->bytes, "byte") : "is " + parameter_->type, advice));
  }

  [[nodiscard]] PassedArgument whole(PassedArgument passed, const std::string& what) const {
    if (passed.bytes.size() == parameter_->bytes) return passed;
    refuse(what + " of " + counted(passed.bytes.size(), "byte"),
           parameter_->type.empty() ? "" : ", of " + counted(parameter_->bytes, "byte"));
  }

  void require_pointer(const std::string& what) const {
    if (parameter_->type.empty() ? parameter_->bytes != pointer_bytes : !parameter_->is_pointer()) refuse(what);
  }

  [[nodiscard]] PassedArgument pass_buffer(const BufferDescription& buffer) const {
    require_pointer("a buffer");
    const std::string pointed_to = parameter_->plain_type();
    if ((pointed_to.ends_with('*') || pointed_to.ends_with("* const")) && !buffer.has_pointers &&
        argument_->cast.empty())
      refuse("a buffer of numbers", "; to pass an array of pointers, write the launch as `host`");
    const ElementType& type = values_->type_of(buffer);
    if (!parameter_->takes(type) && argument_->cast.empty()) {
      refuse(
          fmt::format("a buffer of {}", type.name),
          fmt::format("; make it {}, or cast it if the kernel means to read it so", parameter_->number_type()->name));
    }
    if (parameter_->type.starts_with("const ") && buffer.role == BufferDescription::Role::output &&
        !buffer.has_contents() &&
        std::ranges::count(buffers_given(values_->described(), values_->variant()), &buffer) == 1)
      refuse("an output", "; are the arguments in the kernel's order?");
    return pointer_into_buffer(*values_, *argument_);
  }

  // A kernel that is compiled already may give only its parameters' sizes. The spec then says which are reals.
  [[nodiscard]] const ElementType* type_for(const Value& value) const {
    if (!parameter_->type.empty()) {
      const ElementType* type = parameter_->number_type();
      return type != nullptr && type->bytes == parameter_->bytes ? type : nullptr;
    }
    const char kind = is_real_number(value, *argument_) ? 'f' : std::get<int64_t>(value) < 0 ? 'i' : 'u';
    return find_element_type(fmt::format("{}{}", kind, 8 * parameter_->bytes));
  }

  [[nodiscard]] PassedArgument pass_number(Value value) const {
    const bool was_word = is_word(value);
    if (value == Value("true") || value == Value("false")) value = int64_t{value == Value("true")};
    if (is_word(value)) refuse(fmt::format("the word `{}`", to_text(value)));
    const ElementType* type = type_for(value);
    if (type == nullptr)
      refuse("a number", "; to pass a struct or a vector, list it under `structs`, or write the launch as `host`");
    const long double number = exact_number(value);
    const bool is_bool = parameter_->type == "bool";
    if (std::string bytes = bytes_of_number(*type, is_bool ? number != 0 : number); !bytes.empty()) {
      const Expression formula = argument_->value && !was_word ? *argument_->value : constant(value);
      return {std::move(bytes), {}, {{0, type, is_bool ? as_condition(formula) : formula}}};
    }
    refuse(to_text(value), !type->is_real() && number != std::floor(number) ? "; round it with floor() or ceil()"
                                                                            : ", which cannot hold it");
  }

  const CaseValues* values_;
  const BuiltKernel* kernel_;
  const Argument* argument_;
  const KernelParameter* parameter_;
  size_t index_;
};

}  // namespace

std::vector<PassedArgument> pass_arguments(const CaseValues& values, const BuiltKernel& kernel) {
  const Call& call = values.variant().call;
  const std::vector<Argument> arguments = read_arguments(values.described(), call);
  if (arguments.size() != kernel.parameters.size()) {
    call.kernel.where.fail(fmt::format("{} takes {}, and this call gives {}", kernel.signature(),
                                       counted(kernel.parameters.size(), "argument"), arguments.size()));
  }
  std::vector<PassedArgument> passed;
  passed.reserve(arguments.size());
  for (size_t i = 0; i < arguments.size(); ++i)
    passed.push_back(ArgumentPasser(values, kernel, arguments[i], i).pass());
  return passed;
}

std::string linked_bytes(const PassedArgument& argument, const std::map<std::string, Region>& regions, Device& device) {
  std::string bytes = argument.bytes;
  for (const PassedArgument::Link& link : argument.links) {
    std::optional<TensorMap> map = link.map;
    const uint64_t address = reinterpret_cast<uintptr_t>(regions.at(link.buffer->name).data) + link.offset;
    if (map) map->address = address;
    const std::string part = map ? device.encode(*map) : word_argument(address);
    if (part.empty())
      throw CaseEnded(Status::skipped,
                      fmt::format("the driver refuses the tensor map on line {} of the spec", link.where.line));
    bytes.replace(link.place, part.size(), part);
  }
  return bytes;
}

}  // namespace warpsweep
