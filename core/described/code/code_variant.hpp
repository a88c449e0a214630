// The `host` and `cpu` kinds of variant: C++ statements, compiled with the source into a shared library.
#pragma once

#include "described/variant.hpp"

namespace warpsweep {

const VariantKind& code_kind();

}  // namespace warpsweep
