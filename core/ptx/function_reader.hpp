// Reads a function's parameters and body.
#pragma once

#include <functional>

#include "ptx/tokens.hpp"

namespace warpsweep::ptx {

// The tokens start after `.entry` or `.func`.
Function read_function(Tokens tokens, const std::function<bool(int file)>& is_library_file);

}  // namespace warpsweep::ptx
