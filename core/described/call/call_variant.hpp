// The `call` kind of variant: one launch of a kernel from a cubin, with arguments that the spec works out.
#pragma once

#include "described/variant.hpp"

namespace warpsweep {

const VariantKind& call_kind();

}  // namespace warpsweep
