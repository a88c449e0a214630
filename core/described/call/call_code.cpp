#include "described/call/call_code.hpp"

#include <fmt/format.h>

#include "build/scan.hpp"
#include "build/source.hpp"
#include "described/call/arguments.hpp"
#include "described/call/kernel.hpp"
#include "described/generated_code.hpp"
#include "model/regex.hpp"
#include "model/text.hpp"
#include "plan/macros.hpp"

namespace warpsweep {
namespace {

// It is C++11, and every name starts with ws_, since the source's flags and macros hold here too. ws_pick gives the
// kernel's address if its name alone says which it is. If not, the second ws_use launches it, which has the compiler
// deduce the rest from the buffers' types.
constexpr std::string_view call_template = R"(
template <class ws_T, bool = __is_enum(ws_T)> struct ws_plain {{ typedef ws_T ws_type; }};
template <class ws_T> struct ws_plain<ws_T, true> {{ typedef __underlying_type(ws_T) ws_type; }};
template <class... ws_P> __global__ void {marker}() {{}}
template <class ws_T, class... ws_P>
__host__ __device__ constexpr auto ws_take(void (*ws_k)(ws_P...)) -> void (*)(ws_P...) {{ return ws_k; }}
template <class ws_T>
__host__ __device__ constexpr auto ws_pick(int) -> decltype(ws_take<ws_T>({kernel})) {{ return ws_take<ws_T>({kernel}); }}
template <class ws_T> __host__ __device__ constexpr ws_T* ws_pick(long) {{ return nullptr; }}
extern "C" {{ __device__ decltype(ws_pick<void>(0)) {pointer} = ws_pick<void>(0); }}
template <class ws_T> struct ws_null {{ template <class ws_U> static ws_U* ws_to(); }};
template <class... ws_P> void ws_use(void (*)(ws_P...)) {{ {marker}<typename ws_plain<ws_P>::ws_type...><<<1, 1>>>(); }}
template <class ws_T> void ws_use(ws_T*) {{ {kernel}<<<1, 1>>>({arguments}); }}
void ws_instantiate() {{ ws_use(ws_pick<void>(0)); }}
)";

// Each of the spec's names becomes its value, and each element type its name in C++. The rest is the source's.
std::string with_values(const CaseValues& values, const Text& code) {
  static const Regex word(R"((::\s*)?\b[A-Za-z_]\w*(\.[xyz]\b)?)");
  std::string text;
  size_t copied = 0;
  for (std::sregex_iterator found(code.text.begin(), code.text.end(), word), end; found != end; ++found) {
    const auto at = static_cast<size_t>(found->position());
    const std::string name = found->str();
    std::optional<Value> value = name.starts_with("block.")
                                     ? value_in(values.described().benchmark, values.which(), name)
                                     : values.named({name, code.at(at)});
    if (!value && find_element_type(name) != nullptr) value = name;
    if (!value) continue;
    text += code.text.substr(copied, at - copied) + cpp_text(*value, values.described().benchmark, values.which());
    copied = at + name.size();
  }
  return text + code.text.substr(copied);
}

// An expression of the spec's is worked out as the spec does it, so that `2^k` is a power.
std::string template_argument(const CaseValues& values, const Text& argument) {
  constexpr size_t longest_argument = 1000;
  if (argument.text.size() > longest_argument) argument.where.fail("this argument is too long");
  std::string text = with_values(values, argument);
  if (text.find_first_not_of("0123456789+-*/%^(), minaxcelfor") != std::string::npos) return text;
  Value value;
  try {
    value = values.of(argument);
  } catch (const UserError&) {
    return text;
  }
  if (is_word(value)) return text;
  return std::to_string(to_integer(value, argument.where, "a template's argument"));
}

std::string stand_in_for(const CaseValues& values, const Argument& argument) {
  if (argument.buffer == nullptr) return "{}";
  return fmt::format("ws_null<ws_T>::template ws_to<{}>()",
                     argument.cast.empty() ? std::string(values.type_of(*argument.buffer).cpp_name)
                                           : with_values(values, {argument.cast, argument.text.where}));
}

std::string call_code(const CaseValues& values, const std::vector<MacroValue>& macros) {
  std::vector<std::string> stand_ins;
  for (const Argument& argument : read_arguments(values.described(), values.variant().call))
    stand_ins.push_back(stand_in_for(values, argument));
  std::string code =
      fmt::format(call_template, fmt::arg("kernel", kernel_text(values)), fmt::arg("arguments", join(stand_ins, ", ")),
                  fmt::arg("marker", parameters_marker), fmt::arg("pointer", kernel_pointer));
  for (const auto& [index, definition] : values.variant().call.compiled_defaults) code += definition + "\n";
  return includes_for(code, macros) + code;
}

std::string declaration_text(const DeclaredFunction& kernel) {
  const auto list = [](const std::vector<Declared>& all) {
    return join(transformed(all, [](const Declared& one) { return one.type + " " + one.name; }), ", ");
  };
  return fmt::format("{}{}({})", kernel.name,
                     kernel.template_parameters.empty() ? "" : "<" + list(kernel.template_parameters) + ">",
                     list(kernel.parameters));
}

}  // namespace

std::string kernel_text(const CaseValues& values) {
  const Call& call = values.variant().call;
  if (!call.template_arguments) return call.kernel.text;
  std::vector<std::string> arguments;
  for (const Text& argument : *call.template_arguments) arguments.push_back(template_argument(values, argument));
  return fmt::format("{}<{}>", call.kernel.text, join(arguments, ", "));
}

Recipe kernel_recipe(const CaseValues& values, const std::string& architecture) {
  const Described& described = values.described();
  const VariantDescription& variant = values.variant();
  Recipe recipe =
      cubin_recipe(variant.source ? described.source_of(variant)
                                  : described.units(identifiers_in(variant.call.kernel.text), Need::definitions).own,
                   architecture);
  if (language_of(values.source()) != Language::cuda) return recipe;
  recipe.macros = macros_in(described.benchmark, values.which());
  recipe.generated = call_code(values, recipe.macros);
  return recipe;
}

void blame_call(const CaseValues& values, const Build& build) {
  const std::string error = error_in_generated(build);
  if (error.empty()) return;
  const Text& called = values.variant().call.kernel;
  const Source& source = values.source();
  const std::vector<DeclaredFunction> kernels = kernels_in(code_of(source));
  const auto declared = std::ranges::find(kernels, called.text, &DeclaredFunction::name);
  if (declared != kernels.end()) {
    called.where.fail(fmt::format("cannot call `{}`: {}; the source has `{}`", kernel_text(values), error,
                                  declaration_text(*declared)));
  }
  const bool is_missing = has_any_of(error, {"is undefined", "has no member"});
  called.where.fail(is_missing ? no_such_kernel(source, called.text, names_of(kernels))
                               : fmt::format("cannot call `{}`: {}", kernel_text(values), error));
}

}  // namespace warpsweep
