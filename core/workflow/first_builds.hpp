// Compiles one configuration of each variant, so that mistakes show before a run starts, and with no GPU.
#pragma once

#include "model/record.hpp"
#include "plan/plan.hpp"

namespace warpsweep {

// What to do about a variant none of whose tried cases builds.
enum class Unbuildable {
  is_an_error,
  is_left_to_the_run  // Unless no variant builds. A mistake in the spec, or in the reference, is still an error.
};

// Where a variant's first case does not build, a few others are tried. With a null `gpu`, an architecture is
// assumed. Throws a UserError for a mistake.
void try_building(const Spec& spec, const Plan& plan, DeviceKind kind, const DeviceInfo* gpu, Unbuildable unbuildable);

}  // namespace warpsweep
