// From a compiler's output to a Build's status and message.
#pragma once

#include "build/recipe.hpp"

namespace warpsweep {

struct CompilerError {
  Build build;
  bool is_lasting = false;  // The same files would give it again, as a full disk or a killed compiler would not.
};

// The message is one line, unless the compiler has crashed: it then shows the `command` and the output.
CompilerError first_error(const std::string& output, const std::vector<MacroValue>& macros, const std::string& command);
// A build that the machine has kept from finishing.
Build troubled_build(const std::string& trouble);

// The header that the output says is missing. Empty if there is none.
std::string missing_header(const std::string& output);
// Each name that nvcc's output says is undefined.
std::vector<std::string> undefined_names(const std::string& output);

}  // namespace warpsweep
