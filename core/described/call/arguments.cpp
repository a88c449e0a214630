#include "described/call/arguments.hpp"

#include <fmt/format.h>

#include <regex>

#include "build/scan.hpp"
#include "model/text.hpp"
#include "plan/inference.hpp"

namespace warpsweep {
namespace {

constexpr uint32_t pointer_bytes = 8;

Text part_matched(const Text& whole, const std::ssub_match& part) {
  return {part.str(), whole.at(static_cast<size_t>(part.first - whole.text.begin()))};
}

// Takes `(type)`, `type(...)` or `static_cast<type>(...)` off the text, and returns the type.
std::string take_cast(Text& text, const Described& described) {
  static const std::array casts{std::regex(R"(\(\s*([A-Za-z_][\w:<> ]*\*?)\s*\)\s*([\w&(.].*))"),
                                std::regex(R"(\w+_cast\s*<(.+)>\s*(\(.+\)))"),
                                std::regex(R"((float|double|int|unsigned|long|size_t|u?int\d+_t)\s*(\(.+))")};
  std::smatch match;
  for (const std::regex& cast : casts) {
    if (!std::regex_match(text.text, match, cast)) continue;
    std::string type(trimmed(match.str(1)));
    if (!type.ends_with('*') && type != "dtype" && described.aliases.knows(type)) continue;
    text = part_matched(text, match[2]);
    return type;
  }
  return "";
}

Argument read_argument(const Described& described, const Text& given) {
  constexpr size_t longest_argument = 1000;
  if (given.text.size() > longest_argument) given.where.fail("this argument is too long; name its parts with `let`");
  Text text = given;
  const std::string cast = take_cast(text, described);
  if (text.text == "nullptr" || text.text == "NULL") return {given};
  if (text.text == "true" || text.text == "false") text.text = text.text == "true" ? "1" : "0";
  if (is_infinity_or_nan(text.text))
    return {given, nullptr, Expression{Expression::Kind::constant, std::stod(text.text), {}, text.where}};

  const bool is_enclosed = cast.ends_with('*') && text.text.starts_with('(') && text.text.ends_with(')');
  if (is_enclosed) text = {text.text.substr(1, text.text.size() - 2), text.at(1)};
  static const std::array pointers{std::regex(R"(\s*(\w+)\s*(?:\+(.+))?)"),
                                   std::regex(R"(\s*&\s*(\w+)\s*\[(.+)\]\s*)")};
  std::smatch match;
  for (const std::regex& pointer : pointers) {
    const BufferDescription* buffer =
        std::regex_match(text.text, match, pointer) ? described.buffer_named(match.str(1)) : nullptr;
    if (buffer == nullptr) continue;
    Argument argument{given, buffer, {}, cast.substr(0, cast.rfind('*'))};
    if (!match[2].matched) return argument;
    if (!cast.empty() && !is_enclosed && contains(text.text, '+'))
      given.where.fail("put the sum within the cast, as in (float4*)(x + 4): it counts the buffer's own elements");
    argument.value = described.aliases.read(part_matched(text, match[2]));
    return argument;
  }
  static const std::regex aggregate(R"((dim3|make_\w+)\s*\(.*|[\w:<> ]*\{.*)");
  if (std::regex_match(text.text, aggregate))
    text.where.fail("to pass a struct or a vector, write the launch as `host`");
  if (text.text.find("::") != std::string::npos)
    text.where.fail("an argument is worked out by the spec, which does not know the source's names; give its number");
  return {given, nullptr, described.aliases.read(text)};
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
    if (argument_->buffer != nullptr) return pass_buffer(*argument_->buffer);
    if (parameter_->default_bits && parameter_->bytes <= sizeof(uint64_t)) return {nullptr, *parameter_->default_bits};
    const Value value = argument_->value ? values_->of(*argument_->value) : Value(int64_t{0});
    if (parameter_->is_pointer() && value != Value(int64_t{0})) refuse("a number");
    if (!argument_->value) require_pointer("a null pointer");
    return {nullptr, parameter_->is_pointer() ? 0 : bits_of(value)};
  }

 private:
  [[noreturn]] void refuse(const std::string& what, const std::string& advice = "") const {
    argument_->text.where.fail(fmt::format(
        "`{}` is {}, but parameter {} of {} {}{}", argument_->text.text, what, index_ + 1, kernel_->signature(),
        parameter_->type.empty() ? "has " + counted(parameter_->bytes, "byte") : "is " + parameter_->type, advice));
  }

  void require_pointer(const std::string& what) const {
    if (parameter_->type.empty() ? parameter_->bytes != pointer_bytes : !parameter_->is_pointer()) refuse(what);
  }

  [[nodiscard]] PassedArgument pass_buffer(const BufferDescription& buffer) const {
    require_pointer("a buffer");
    if (parameter_->plain_type().ends_with('*') || parameter_->plain_type().ends_with("* const"))
      refuse("a buffer of numbers", "; to pass an array of pointers, write the launch as `host`");
    const ElementType& type = values_->type_of(buffer);
    if (!parameter_->takes(type) && argument_->cast.empty()) {
      refuse(
          fmt::format("a buffer of {}", type.name),
          fmt::format("; make it {}, or cast it if the kernel means to read it so", parameter_->number_type()->name));
    }
    if (parameter_->type.starts_with("const ") && buffer.role == BufferDescription::Role::output &&
        !buffer.has_contents())
      refuse("an output", "; are the arguments in the kernel's order?");
    if (!argument_->value) return {&buffer, 0};
    const int64_t offset = to_integer(values_->of(*argument_->value), argument_->text.where, "an offset");
    if (offset < 0 || static_cast<uint64_t>(offset) > values_->size_of(buffer))
      argument_->text.where.fail(fmt::format("this lies outside `{}`, at index {}", buffer.name, offset));
    return {&buffer, static_cast<uint64_t>(offset) * type.bytes};
  }

  // A kernel that is compiled already may give only its parameters' sizes. The spec then says which are reals.
  [[nodiscard]] const ElementType* type_for(const Value& value) const {
    if (!parameter_->type.empty()) {
      const ElementType* type = parameter_->number_type();
      return type != nullptr && type->bytes == parameter_->bytes ? type : nullptr;
    }
    const bool is_real = std::holds_alternative<double>(value) || is_written_as_real(argument_->text.text);
    const char kind = is_real ? 'f' : std::get<int64_t>(value) < 0 ? 'i' : 'u';
    return find_element_type(fmt::format("{}{}", kind, 8 * parameter_->bytes));
  }

  [[nodiscard]] uint64_t bits_of(Value value) const {
    if (value == Value("true") || value == Value("false")) value = int64_t{value == Value("true")};
    if (std::holds_alternative<std::string>(value)) refuse(fmt::format("the word `{}`", to_text(value)));
    const ElementType* type = type_for(value);
    if (type == nullptr) refuse("a number", "; to pass a struct or a vector, write the launch as `host`");
    const auto* whole = std::get_if<int64_t>(&value);
    const long double number = whole != nullptr ? static_cast<long double>(*whole) : std::get<double>(value);
    uint64_t bits = 0;
    if (parameter_->type == "bool") return uint64_t{number != 0};
    if (store_number(*type, number, &bits) && std::isfinite(number_value(*type, &bits)) == std::isfinite(number))
      return bits;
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

bool is_infinity_or_nan(const std::string& text) {
  return contains(std::array{"inf", "-inf", "infinity", "-infinity", "nan"}, lower(text));
}

std::vector<Argument> read_arguments(const Described& described, const Call& call) {
  std::vector<Argument> arguments;
  arguments.reserve(call.arguments.size());
  for (const Text& text : call.arguments) arguments.push_back(read_argument(described, text));
  return arguments;
}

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

}  // namespace warpsweep
