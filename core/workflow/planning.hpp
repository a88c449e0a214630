// From a spec to a new run folder.
#pragma once

#include "plan/plan.hpp"
#include "store/run.hpp"
#include "workflow/devices.hpp"
#include "workflow/first_builds.hpp"

namespace warpsweep {

struct PlanRequest {
  std::string spec_file;
  std::vector<std::string> overrides;               // As --set gives them: "n=2^20".
  std::vector<std::filesystem::path> plugin_paths;  // Searched before the spec's own plugin paths.
  std::filesystem::path out;                        // The new run's folder. Empty for results/NAME-TIME.
  bool links_data = false;  // For a run that is not kept: it links to the data files, which must each hold one array.
  std::filesystem::path winners_of{};  // If not empty, only this run's winners are planned.
  std::string winning_variant{};       // If not empty, those winners are this variant's best cases.

  [[nodiscard]] Spec load_spec() const { return warpsweep::load_spec(spec_file, overrides); }
};

// Plans the spec, and builds one configuration of each variant that has a source. `gpu` waits for the GPU, and gives
// null if none is known.
Plan plan_for(
    Spec spec, const PlanRequest& request, DeviceKind kind, Unbuildable unbuildable,
    const std::function<const DeviceInfo*()>& gpu = [] { return nullptr; });
// False, with a notice, if the spec's `where` has left no case to run.
bool has_cases(const Plan& plan);
// `fell_back` is true if the run is for the emulator only because no GPU could be used.
Run create_run(const Spec& spec, const Plan& plan, const PlanRequest& request, DeviceKind kind, bool fell_back = false);

// Starts the workers, plans for their device and makes the run's folder. No folder is made unless the devices start.
// Empty if the plan has no case.
std::optional<Run> start_run(const PlanRequest& request, Devices devices, bool reads_counters, Workers& workers);

}  // namespace warpsweep
