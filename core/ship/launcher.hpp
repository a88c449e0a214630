// The winners as a C++ header that holds their binaries, and launches them: `warpsweep best --format launcher`.
#pragma once

#include <ostream>

#include "ship/choices.hpp"

namespace warpsweep {

// Each choice must have a winner that is a `call`. The binaries come from the cache, or are built again. Throws a
// UserError, before anything is written, if one task's winners differ in their parameters or buffers.
void write_best_launcher(std::ostream& out, const Choices& choices);

}  // namespace warpsweep
