// From a spec to a new run folder.
#pragma once

#include "command.hpp"
#include "plan/plan.hpp"
#include "store/run.hpp"
#include "workflow/trial.hpp"

namespace warpsweep::cli {

// Says so, if `where` has left nothing to run.
bool has_cases(const Plan& plan);
// It also builds one configuration of each variant that has a source, for the `gpu` if that is known.
Plan plan_for(Spec spec, const Arguments& arguments, DeviceKind kind, Unbuildable unbuildable,
              const DeviceInfo* gpu = nullptr);
Manifest manifest_for(const Spec& spec, const Plan& plan, const Arguments& arguments, DeviceKind kind,
                      bool fell_back = false);
// With no `folder`, in the default one.
Run create_run(const std::filesystem::path& folder, const Spec& spec, const Plan& plan, const Arguments& arguments,
               DeviceKind kind, bool fell_back = false);

}  // namespace warpsweep::cli
