// Which of a source's macros a draft offers to sweep.
#pragma once

#include "build/scan.hpp"
#include "model/source.hpp"

namespace warpsweep {

// Those that the file defines as a number and uses, those that its #if lines ask about, and the names that nvcc finds
// undefined. Each `value` is what goes between the brackets of its list.
std::vector<Declared> macros_to_sweep(const Source& source, std::vector<std::string> undefined_names);

// The text if it is plain arithmetic, and otherwise the mark that it is left to fill in.
std::string number_or_mark(const std::string& text);

}  // namespace warpsweep
