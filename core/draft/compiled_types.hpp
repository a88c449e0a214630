// Asks the compiler what the types in kernels' signatures are.
#pragma once

#include "build/scan.hpp"
#include "model/source.hpp"

namespace warpsweep {

// Replaces each typedef or macro among the parameters' types by the type of numbers that it stands for. A template's
// type parameter with no default gets one, if the source instantiates the kernel with just one type of numbers there.
// Nothing changes if the source does not compile with `macros`.
void resolve_types(std::vector<DeclaredFunction>& kernels, std::vector<DeclaredFunction>& launchers,
                   const Source& source, const std::vector<MacroValue>& macros);

}  // namespace warpsweep
