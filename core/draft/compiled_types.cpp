#include "draft/compiled_types.hpp"

#include <fmt/format.h>

#include "build/builder.hpp"
#include "described/call/kernel.hpp"
#include "model/text.hpp"

namespace warpsweep {
namespace {

constexpr const char* type_marker = "ws_type_";

// Replaces `type` by the compiled type, if the compiled type is a type of numbers or a pointer to them.
void take_type(std::string& type, const KernelParameter& compiled) {
  if (compiled.number_type() == nullptr || (!compiled.is_pointer() && compiled.bytes != compiled.number_type()->bytes))
    return;
  type = (compiled.type.starts_with("const ") ? "const " : "") + std::string(compiled.number_type()->cpp_name) +
         (compiled.is_pointer() ? " *" : "");
}

// The types to ask about, and C++ with an empty kernel for each, whose mangled name holds the answer.
struct TypeQuestions {
  std::map<std::string, std::vector<std::string*>> places;  // By the marker kernel's name.
  std::string code;

  void ask(std::string& type, const DeclaredFunction& kernel) {
    const std::vector<std::string> words = identifiers_in(type);
    const auto is_in_type = [&](const Declared& parameter) { return contains(words, parameter.name); };
    if (numbers_of({type, ""}).number_type() != nullptr || std::ranges::any_of(kernel.template_parameters, is_in_type))
      return;
    const std::string scope = scope_of(kernel.name);
    const std::string marker = type_marker + to_hex(hash_of(scope + " " + type));
    std::vector<std::string*>& same = places[scope + marker];
    same.push_back(&type);
    if (same.size() > 1) return;
    code += in_namespaces_of(kernel, fmt::format("__global__ void {}({}) {{}}", marker, type)) + "\n";
  }
};

void take_instantiated_type(Declared& type_parameter, const DeclaredFunction& kernel,
                            const std::vector<BuiltKernel>& instances) {
  const auto pointer = std::ranges::find_if(
      kernel.parameters, [&](const Declared& one) { return numbers_of(one).type == type_parameter.name; });
  const auto index = static_cast<size_t>(pointer - kernel.parameters.begin());
  std::set<const ElementType*> types;
  for (const BuiltKernel& instance : instances) {
    if (index < instance.parameters.size()) types.insert(instance.parameters[index].number_type());
  }
  if (types.size() == 1 && *types.begin() != nullptr) type_parameter.value = (*types.begin())->cpp_name;
}

}  // namespace

void resolve_types(std::vector<DeclaredFunction>& kernels, std::vector<DeclaredFunction>& launchers,
                   const Source& source, const std::vector<MacroValue>& macros) {
  TypeQuestions questions;
  bool has_open_type = false;
  for (DeclaredFunction& kernel : kernels) {
    for (Declared& parameter : kernel.parameters) questions.ask(parameter.type, kernel);
    for (Declared& parameter : kernel.template_parameters) {
      if (parameter.is_type_parameter() && !parameter.value.empty()) questions.ask(parameter.value, kernel);
      has_open_type |= parameter.is_type_parameter() && parameter.value.empty();
    }
  }
  for (DeclaredFunction& launcher : launchers) {
    for (Declared& parameter : launcher.parameters) {
      // A kernel cannot take a reference, or a class of the host's.
      if (parameter.type.find_first_of("&:<") == std::string::npos) questions.ask(parameter.type, launcher);
    }
  }
  if (questions.places.empty() && !has_open_type) return;
  Recipe recipe = cubin_recipe(std::make_shared<Source>(source), "");
  recipe.macros = macros;
  recipe.generated = questions.code;
  const Build build = Compiler().compile(recipe).build;
  if (build.status != Status::ok) return;

  std::map<std::string, std::vector<BuiltKernel>> instances;
  for (const KernelSymbol& symbol : ObjectFile(build.binary).kernels()) {
    const BuiltKernel built = read_kernel(symbol);
    for (std::string* type : questions.places[built.name]) {
      if (built.parameters.size() == 1) take_type(*type, built.parameters.front());
    }
    instances[without_template_arguments(built.name)].push_back(built);
  }
  for (DeclaredFunction& kernel : kernels) {
    for (Declared& parameter : kernel.template_parameters) {
      if (parameter.is_type_parameter() && parameter.value.empty())
        take_instantiated_type(parameter, kernel, instances[kernel.name]);
    }
  }
}

}  // namespace warpsweep
