#include "described/call/kernel.hpp"

#include <fmt/format.h>

#include <boost/algorithm/string/erase.hpp>

#include "build/scan.hpp"
#include "build/source.hpp"
#include "described/call/call_code.hpp"
#include "described/call/passing.hpp"
#include "described/variables.hpp"
#include "model/regex.hpp"
#include "model/text.hpp"
#include "spec/buffers.hpp"

namespace warpsweep {
namespace {

// "float const*" becomes "const float*", and so does a pointer to rows, "float const (*) [64]".
std::string as_people_write(std::string type) {
  for (const char* qualifier : {" restrict", " volatile"}) boost::erase_all(type, qualifier);
  if (const size_t rows = type.find(" (*"); rows != type.npos && type.ends_with(']')) type = type.substr(0, rows) + "*";
  if (type.ends_with(" const")) boost::erase_last(type, " const");
  return type.ends_with(" const*") && std::ranges::count(type, '*') == 1
             ? "const " + boost::erase_last_copy(type, " const")
             : type;
}

std::vector<std::string> types_in(const std::string& list) {
  std::vector<std::string> types;
  for (const Text& type : split_at_commas({list, {}}, true)) types.push_back(as_people_write(type.text));
  return types;
}

// PTX tells reals from other bits, where a cubin does not.
std::vector<std::string> types_in_ptx(const std::string& ptx, const std::string& symbol) {
  const std::string code = without_comments(ptx);
  size_t at = find_word(code, symbol);
  while (at != std::string::npos && !trimmed(std::string_view(code).substr(0, at)).ends_with(".entry"))
    at = find_word(code, symbol, at + 1);
  std::vector<std::string> types;
  if (at == std::string::npos) return types;
  for (const std::string& parameter : split(code.substr(at, code.find(')', at) - at), ",")) {
    const std::vector<std::string> words = identifiers_in(parameter);
    types.emplace_back(contains(words, "f32") ? "float" : contains(words, "f64") ? "double" : "");
  }
  return types;
}

void set_types(BuiltKernel& kernel, const std::vector<std::string>& types) {
  if (types.size() != kernel.parameters.size()) return;
  for (size_t i = 0; i < types.size(); ++i) kernel.parameters[i].type = types[i];
}

// Whether each template argument that the call leaves out, and that has a number as its default, is that number.
bool has_template_defaults(const BuiltKernel& kernel, const Call& call, const std::vector<DeclaredFunction>& declared) {
  const std::string name = without_template_arguments(kernel.name);
  const auto own = std::ranges::find(declared, name, &DeclaredFunction::name);
  if (own == declared.end() || name == kernel.name) return true;
  const std::vector<Text> arguments =
      split_at_commas({kernel.name.substr(name.size() + 1, kernel.name.size() - name.size() - 2), {}}, true);
  const std::vector<Declared>& parameters = own->template_parameters;
  for (size_t i = call.template_arguments ? call.template_arguments->size() : 0;
       i < std::min(arguments.size(), parameters.size()); ++i) {
    const bool is_number = !parameters[i].value.empty() && !parameters[i].is_type_parameter();
    if (is_number && !starts_with_arguments("<" + arguments[i].text, "<" + parameters[i].value)) return false;
  }
  return true;
}

template <class Test>
void narrow_down(std::vector<BuiltKernel>& kernels, const Test& passes) {
  if (std::ranges::any_of(kernels, passes)) std::erase_if(kernels, std::not_fn(passes));
}

BuiltKernel choose_kernel(const CaseValues& values, std::vector<BuiltKernel> kernels) {
  const Text& called = values.variant().call.kernel;
  const Source& source = values.source();
  std::vector<std::string> names = names_of(kernels);
  std::erase_if(kernels, [&](const BuiltKernel& kernel) {
    return kernel.symbol != called.text && !is_named(without_template_arguments(kernel.name), called.text);
  });
  const std::string wanted = kernel_text(values);
  const auto has_arguments = [&](const BuiltKernel& kernel) { return starts_with_arguments(kernel.name, wanted); };
  if (kernels.empty() || (language_of(source) != Language::cuda && std::ranges::none_of(kernels, has_arguments)))
    called.where.fail(no_such_kernel(source, wanted, names));
  narrow_down(kernels, has_arguments);
  if (kernels.size() > 1 && language_of(source) == Language::cuda) {
    const std::vector<DeclaredFunction> declared = kernels_in(code_of(source));
    narrow_down(kernels, [&](const BuiltKernel& kernel) {
      return has_template_defaults(kernel, values.variant().call, declared);
    });
  }
  narrow_down(kernels, [&](const BuiltKernel& kernel) {
    try {
      return pass_arguments(values, kernel).size() == kernel.parameters.size();
    } catch (const UserError&) {
      return false;
    }
  });
  if (kernels.size() == 1) return kernels.front();
  names.clear();
  for (const BuiltKernel& kernel : kernels) names.push_back(kernel.signature());
  called.where.fail(fmt::format("this call suits none, or more than one, of {}; give all of a template's arguments",
                                join(names, ", ")));
}

}  // namespace

std::string KernelParameter::plain_type() const {
  const std::string plain = type.substr(type.starts_with("const ") ? std::string_view("const ").size() : 0);
  return is_pointer() ? plain.substr(0, plain.size() - 1) : plain;
}

const ElementType* KernelParameter::number_type() const {
  static const Regex vector(R"((u?)(char|short|int|long|float|double)(?:long)?[1-4](?:_\d+a)?)");
  static const Regex pair_or_four(R"(((?:__)?(?:half|nv_bfloat16))2|(__nv_fp8)x[24](_\w+))");
  std::string plain = plain_type();
  if (std::smatch match; std::regex_match(plain, match, vector)) {
    plain = (match.length(1) > 0 ? "unsigned " : "") + match.str(2);
  } else if (std::regex_match(plain, match, pair_or_four)) {
    plain = match.str(1) + match.str(2) + match.str(3);
  }
  return find_element_type(element_type_word(plain));
}

bool KernelParameter::takes(const ElementType& element) const {
  return number_type() == nullptr || number_type() == &element || (plain_type() == "char" && element.bytes == 1);
}

KernelParameter numbers_of(const Declared& declared) {
  std::vector<std::string> words = identifiers_in(declared.type);
  std::erase(words, "const");
  std::erase(words, "std");
  return {join(words, " ")};
}

std::string BuiltKernel::signature() const {
  std::vector<std::string> types;
  types.reserve(parameters.size());
  for (const KernelParameter& one : parameters)
    types.push_back(one.type.empty() ? counted(one.bytes, "byte") : one.type);
  return fmt::format("`{}({})`", name, join(types, ", "));
}

// The demangler writes `8u` and `(Mode)1`, and adds those that were deduced.
bool starts_with_arguments(const std::string& name, const std::string& wanted) {
  const auto arguments_of = [](const std::string& text) {
    static const Regex noise(R"((\d)u?l{0,2}\b|\([\w:]+\)| )");
    return split(std::regex_replace(text.substr(without_template_arguments(text).size()), noise, "$1"), "<,>");
  };
  const std::vector<std::string> given = arguments_of(wanted);
  return std::ranges::mismatch(given, arguments_of(name)).in1 == given.end();
}

BuiltKernel read_kernel(const KernelSymbol& symbol) {
  std::string text = demangled(symbol.name);
  if (text.starts_with("void ")) boost::erase_first(text, "void ");
  // The parameters' bracket is the first that lies within no template's arguments.
  size_t opening = 0;
  for (int depth = 0; opening < text.size() && (text[opening] != '(' || depth > 0); ++opening)
    depth += static_cast<int>(text[opening] == '<') - static_cast<int>(text[opening] == '>');
  BuiltKernel kernel{symbol.name, text.substr(0, opening), {}};
  for (const uint32_t bytes : symbol.parameter_bytes) kernel.parameters.push_back({"", bytes});
  if (opening < text.size()) set_types(kernel, types_in(text.substr(opening + 1, text.size() - opening - 2)));
  return kernel;
}

BuiltKernel find_kernel(const CaseValues& values, const ObjectFile& cubin) {
  const Source& source = values.source();
  std::vector<BuiltKernel> kernels;
  std::vector<std::string> marked_types;
  for (const KernelSymbol& symbol : cubin.kernels()) {
    BuiltKernel kernel = read_kernel(symbol);
    for (const auto& [index, definition] : values.variant().call.compiled_defaults) {
      if (index < kernel.parameters.size())
        kernel.parameters[index].default_bits = cubin.first_bits_of(default_variable(index));
    }
    if (language_of(source) == Language::ptx && !symbol.name.starts_with("_Z"))
      set_types(kernel, types_in_ptx(source.files.front().text, symbol.name));
    if (const std::string marker = without_template_arguments(kernel.name); marker == parameters_marker) {
      marked_types = types_in(kernel.name.substr(marker.size() + 1, kernel.name.size() - marker.size() - 2));
    } else {
      kernels.push_back(std::move(kernel));
    }
  }
  const auto picked = std::ranges::find(kernels, cubin.pointed_to_by(kernel_pointer), &BuiltKernel::symbol);
  if (picked == kernels.end()) return choose_kernel(values, kernels);
  set_types(*picked, marked_types);
  return *picked;
}

std::string no_such_kernel(const Source& source, const std::string& name, const std::vector<std::string>& kernels) {
  return fmt::format("{} has no kernel `{}`; it has {}", shown_path(source), name,
                     kernels.empty() ? "no __global__ function at all" : join(kernels, ", "));
}

}  // namespace warpsweep
