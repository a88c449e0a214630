// Reads the declarations of variables and parameters.
#pragma once

#include "ptx/tokens.hpp"

namespace warpsweep::ptx {

// Reads what follows the state space, such as `.align 4 .b8 table[16] = {1, 2}, other[4];`.
std::vector<Variable> read_variables(Tokens& tokens, Space space, bool is_extern);

// Reads a list in brackets, if there is one.
std::vector<Variable> read_parameters(Tokens& tokens);

}  // namespace warpsweep::ptx
