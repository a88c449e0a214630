// Which of nvcc's targets a winner's source must be built for.
#pragma once

#include "results/winners.hpp"
#include "ship/choices.hpp"

namespace warpsweep {

// How the choice's winner was built. The winner must be a `call`.
Recipe recipe_of_call(const Choice& choice);

// Sets the needed_target of each winner that is a `call`, by building its kernel for plainer and older targets too.
// `choices` include those of the winners. Throws NoCompiler.
void find_needed_targets(const Choices& choices, std::vector<Winner>& winners);

}  // namespace warpsweep
