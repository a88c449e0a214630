// `compare --live`: timing the cases of two runs again, in turns, on one GPU.
#pragma once

#include "results/comparison.hpp"
#include "workflow/devices.hpp"

namespace warpsweep {

// Judges each match that has times anew. The GPUs that the runs were made on no longer matter.
void time_again(RunComparison& comparison, const Run& earlier, const Run& later, const Devices& asked);

}  // namespace warpsweep
