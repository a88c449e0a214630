#include "cluster/gpu_request.hpp"

#include <algorithm>
#include <array>

#include "cluster/option_values.hpp"
#include "model/text.hpp"
#include "system/host.hpp"

namespace warpsweep {
namespace {

// Of a list such as "lscratch:10,gpu:h100:1" or "cpu=4,gres/gpu=1". A shard or an MPS share is part of a GPU.
bool lists_a_gpu(const std::string& resources) {
  return std::ranges::any_of(split(lower(resources), ","), [](const std::string& resource) {
    std::vector<std::string> parts = split(resource, "/:=");
    std::erase(parts, "gres");
    return !parts.empty() && (parts.front().starts_with("gpu") || parts.front() == "shard" || parts.front() == "mps");
  });
}

bool counts_gpus(const std::vector<std::string>& options) {
  const std::array variables{"SBATCH_GPUS", "SBATCH_GPUS_PER_NODE", "SBATCH_GPUS_PER_SOCKET", "SBATCH_GPUS_PER_TASK"};
  return std::ranges::any_of(
             options, [](const std::string& word) { return word.starts_with("--gpus") || word.starts_with("-G"); }) ||
         std::ranges::any_of(variables, [](const char* name) { return !environment(name).empty(); });
}

}  // namespace

std::vector<std::string> with_gpu_request(std::vector<std::string> options, bool wants_gpu) {
  for (const char* name : {"--gres", "--tres-per-task"}) join_to_its_value(options, name);
  const std::string gres = value_in_force(options, "--gres", "SBATCH_GRES");
  const bool is_ruled_out = same_name(gres, "none");
  const bool is_asked_for = lists_a_gpu(gres) || counts_gpus(options) ||
                            lists_a_gpu(value_in_force(options, "--tres-per-task", "SBATCH_TRES_PER_TASK"));
  const bool adds_gpu = wants_gpu && !is_ruled_out && !is_asked_for;
  std::erase_if(options, [&](const std::string& option) {
    return option == "--gres=none" || ((is_ruled_out || adds_gpu) && option.starts_with("--gres="));
  });
  if (adds_gpu) options.insert(options.begin(), "--gres=" + (gres.empty() ? "" : gres + ",") + "gpu:1");
  return options;
}

}  // namespace warpsweep
