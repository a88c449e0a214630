// What Python is told about a spec's code: the code itself, its values and its buffers, as JSON.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "build/recipe.hpp"
#include "described/described.hpp"

namespace warpsweep {

// The modules that the spec's Python and its source import, its arrays' library among them. Empty if it has no Python.
std::vector<std::string> libraries_imported_by(const Description& description, const Source& source);

// The buffers that the code gets or may return, in the spec's order.
std::vector<const BufferDescription*> buffers_of_python(const CaseValues& values, const SpecCode& code);

// The request that warpsweep_host/statements.py reads. It has no addresses yet.
nlohmann::json python_request(const CaseValues& values, const SpecCode& code);

// Checks the source and the code, with no GPU. If they use Triton, it also compiles the case's kernels, unless an empty
// `architecture` means the emulator.
Recipe python_recipe(const CaseValues& values, const SpecCode& code, const std::string& architecture);

}  // namespace warpsweep
