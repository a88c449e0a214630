// `compare --live`: timing the cases of two runs again, in turns, on one GPU.
#pragma once

#include "results/comparison.hpp"
#include "workflow/devices.hpp"

namespace warpsweep {

// Times and judges again each match that has a time in both runs. The runs' original GPUs then no longer matter.
void time_again(RunComparison& comparison, const std::vector<Run>& earlier, const Run& later, const Devices& asked);

}  // namespace warpsweep
