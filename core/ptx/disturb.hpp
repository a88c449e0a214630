// Rewrites kernels so that a latent race, or a read of unwritten shared memory, spoils their results.
#pragma once

#include "model/record.hpp"
#include "ptx/declarations.hpp"

namespace warpsweep::ptx {

// A module that has only these kernels, all of which `module` must define. Their warps sleep at random, and their
// shared memory starts as poison. CUDA allows every such schedule and content, so a right kernel stays right.
// Throws SyntaxError, or Unsupported for code that cannot be moved into a module of its own.
std::string disturbed_module(const Declarations& module, const std::vector<LaunchedKernel>& kernels);

}  // namespace warpsweep::ptx
