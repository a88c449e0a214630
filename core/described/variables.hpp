// The __constant__ and __device__ variables of a described benchmark's code.
#pragma once

#include "binary/object_file.hpp"
#include "described/variant.hpp"

namespace warpsweep {

// A symbol as the source names it. An unmangled symbol stays as it is.
std::string demangled(const std::string& symbol);

// False for the compiler's and the toolkit's own.
bool is_sources_own(const VariableSymbol& variable);

// The variable that a buffer's `symbol` names. Empty if the compiler has dropped it.
std::optional<VariableSymbol> find_variable(const std::vector<VariableSymbol>& variables, const std::string& name);

// Throws a UserError unless the source has each buffer's `symbol`, with the buffer's type and room for its contents.
// `variables` are those that one configuration was built with.
void check_symbols(const CaseValues& values, const std::vector<VariableSymbol>& variables);

// Finds a loaded variable by its symbol. Empty if the driver does not know the symbol.
using VariableFinder = std::function<std::optional<Region>(const std::string& symbol)>;

// Copies each buffer that has a `symbol` to that variable, and has the runner watch the source's other __device__
// variables. Returns where the variant finds each buffer: a result that has a `symbol` lies in its variable.
std::map<std::string, Region> connect_variables(const CaseOnDevice& setting,
                                                const std::vector<VariableSymbol>& variables,
                                                const VariableFinder& find);

}  // namespace warpsweep
