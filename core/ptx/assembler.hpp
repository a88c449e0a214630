// Predicts two things that ptxas does to PTX, which change a kernel's results and counts.
#pragma once

#include <functional>
#include <map>

#include "ptx/syntax.hpp"

namespace warpsweep::ptx {

// A `mul` whose only use is an `add` or `sub` becomes an `fma`, unless either names its rounding.
void fuse_multiply_adds(Function& function);

// Neighbouring accesses become one, where their base is surely aligned for that, and a shared load is not repeated. It
// gives the bytes of each statement that changes: the lowest of a group has them all, and the rest have none.
using AddressOfSymbol = std::function<std::optional<uint64_t>(const Operand&)>;
std::map<size_t, unsigned> merged_accesses(const Function& function, const AddressOfSymbol& address_of);

}  // namespace warpsweep::ptx
