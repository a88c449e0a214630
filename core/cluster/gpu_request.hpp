// How a task comes to have a GPU.
#pragma once

#include <string>
#include <vector>

namespace warpsweep {

// The user's options for sbatch, with a request for one GPU if `wants_gpu`, unless they or the SBATCH_ variables
// already ask for GPUs or rule that out with --gres=none. Other resources that --gres names are kept.
std::vector<std::string> with_gpu_request(std::vector<std::string> options, bool wants_gpu);

}  // namespace warpsweep
