// From a compiler's output to one line.
#pragma once

#include "build/recipe.hpp"

namespace warpsweep {

struct CompilerError {
  Build build;
  bool is_lasting = false;  // The same files would give it again, as a full disk or a killed compiler would not.
};

CompilerError first_error(const std::string& output, const std::vector<MacroValue>& macros);

// Each name that nvcc's output says is undefined.
std::vector<std::string> undefined_names(const std::string& output);

}  // namespace warpsweep
