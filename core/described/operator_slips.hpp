// `/` and `^` mean one thing in a spec's expressions, and another in the C++ of `expect`, `only` and `check`.
#pragma once

#include "described/described.hpp"

namespace warpsweep {

// Throws a UserError, with both spellings, where the C++ almost surely means the spec's operator: at `^` between
// constants, and at an inexact quotient of whole constants that is used as a real. With `is_real`, the code's own value
// is a real.
void refuse_operator_slips(const CaseValues& values, const Text& code, bool is_real);

}  // namespace warpsweep
