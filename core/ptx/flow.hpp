// A function's basic blocks, and the order in which a warp should run them.
#pragma once

#include "ptx/syntax.hpp"

namespace warpsweep::ptx {

// For each statement, whether a basic block starts with it.
std::vector<bool> block_starts(const Function& function);

// Lays the blocks out so that lanes which part at a branch meet again where a GPU's would, if the lanes at the earliest
// statement always run first. Each block then comes after all that lead to it, and each loop is in one piece, with one
// jump back at its end. What cannot be reached is dropped.
void order_for_convergence(Function& function);

}  // namespace warpsweep::ptx
