// Helpers for the C++ that is generated from a spec.
#pragma once

#include "build/recipe.hpp"

namespace warpsweep {

// The #include lines that the code needs for f16, bf16 and fp8. The headers do not see `macros`.
std::string includes_for(const std::string& code, const std::vector<MacroValue>& macros = {});
// The compiler's words, if its error lies in generated code. Otherwise empty.
std::string error_in_generated(const Build& build);

}  // namespace warpsweep
