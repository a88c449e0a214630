#include "described/variables.hpp"

#include <fmt/format.h>

#include <boost/algorithm/string/erase.hpp>
#include <boost/core/demangle.hpp>

#include "build/source.hpp"
#include "described/call/call_code.hpp"
#include "described/call/kernel.hpp"
#include "model/text.hpp"
#include "registry/abi_support.hpp"

namespace warpsweep {
namespace {

void require_room(const BufferDescription& buffer, uint64_t bytes, const VariableSymbol& variable) {
  if (bytes <= variable.bytes) return;
  buffer.where.fail(fmt::format("`{}` has {}, and the variable `{}` only {}", buffer.name, counted(bytes, "byte"),
                                demangled(variable.name), variable.bytes));
}

// A source may declare it in several ways, under #if.
void require_type_of_symbol(const ElementType& type, const Text& symbol, std::vector<Declared> constants,
                            const std::string& name) {
  std::erase_if(constants, [&](const Declared& one) { return one.name != name; });
  if (constants.empty() ||
      std::ranges::any_of(constants, [&](const Declared& one) { return numbers_of(one).takes(type); }))
    return;
  symbol.where.fail(fmt::format("this buffer holds {}, but the variable `{}` holds {}", type.name, name,
                                numbers_of(constants.front()).type));
}

// Another configuration may have a variable that this one lacks, so the source is asked too.
void check_symbol(const CaseValues& values, const BufferDescription& buffer, const Text& symbol,
                  const std::vector<VariableSymbol>& variables) {
  const Source& source = values.source();
  const std::string code = language_of(source) == Language::cuda ? code_of(source) : "";
  const std::string name = unqualified(symbol.text);
  require_type_of_symbol(values.type_of(buffer), symbol, constants_in(code), name);
  if (const std::optional<VariableSymbol> variable = find_variable(variables, symbol.text))
    return require_room(buffer, values.size_of(buffer) * values.type_of(buffer).bytes, *variable);
  for (const std::string& statement : split(code, ";{}(")) {
    const std::vector<std::string> words = identifiers_in(statement);
    if (contains(words, name) && (contains(words, "__constant__") || contains(words, "__device__"))) return;
  }
  symbol.where.fail(fmt::format("{} has no __constant__ or __device__ variable `{}`; {}", shown_path(source),
                                symbol.text, suggest(symbol.text, names_of(constants_in(code)))));
}

}  // namespace

std::string demangled(const std::string& symbol) {
  const std::string text = symbol.starts_with("_Z") ? boost::core::demangle(symbol.c_str()) : symbol;
  return boost::erase_all_copy(text, "(anonymous namespace)::");
}

// The toolkit's headers bring tables, and dozens of empty function objects.
bool is_sources_own(const VariableSymbol& variable) {
  const std::string& name = variable.name;
  const bool is_toolkits = variable.bytes == 1 && has_any_of(name, {"4cuda", "6thrust"});
  return !is_toolkits && name != kernel_pointer && !name.starts_with(default_variable_prefix) &&
         !name.starts_with("__cudart") && !name.starts_with('$');
}

std::optional<VariableSymbol> find_variable(const std::vector<VariableSymbol>& variables, const std::string& name) {
  std::optional<VariableSymbol> found;
  for (const VariableSymbol& variable : variables) {
    if (demangled(variable.name) == name) return variable;
    if (is_named(demangled(variable.name), name)) found = variable;
  }
  return found;
}

void check_symbols(const CaseValues& values, const std::vector<VariableSymbol>& variables) {
  for (const BufferDescription& buffer : values.described().description.buffers) {
    if (buffer.symbol) check_symbol(values, buffer, *buffer.symbol, variables);
  }
}

std::map<std::string, Region> connect_variables(const CaseOnDevice& setting,
                                                const std::vector<VariableSymbol>& variables,
                                                const VariableFinder& find) {
  std::map<std::string, Region> regions = setting.regions;
  std::vector<std::string> results;
  for (const BufferDescription& buffer : setting.values.described().description.buffers) {
    // A configuration that has no use for a variable may lack it.
    const std::optional<VariableSymbol> variable =
        buffer.symbol ? find_variable(variables, buffer.symbol->text) : std::nullopt;
    if (!variable) continue;
    const Region& contents = setting.regions.at(buffer.name);
    require_room(buffer, contents.size, *variable);
    const std::optional<Region> region = find(variable->name);
    if (!region) buffer.where.fail(fmt::format("the driver cannot find the variable `{}`", variable->name));
    setting.provider.device->copy(region->part(0, contents.size), contents.data);
    if (!buffer.is_result()) continue;
    results.push_back(variable->name);
    regions[buffer.name] = region->part(0, contents.size);
    setting.provider.returned->results.push_back({regions[buffer.name], contents, buffer.has_contents()});
  }
  for (const VariableSymbol& variable : variables) {
    if (variable.is_constant || !is_sources_own(variable) || contains(results, variable.name)) continue;
    if (const std::optional<Region> region = find(variable.name))
      call_plugin(setting.setup.variable, setting.setup.self, variable.name.c_str(), region->data, region->size);
  }
  return regions;
}

}  // namespace warpsweep
