// From a spec with `search` to a plan, and from a stored plan back to its space.
#pragma once

#include "plan/plan.hpp"
#include "search/search_space.hpp"

namespace warpsweep {

// It lists no cases, but draws some of each variant, so that a mistake in an axis shows now.
Plan plan_search(const Spec& spec, Search search, const std::vector<Plugin>& plugins, DeviceKind kind);

// The manifest must outlive it.
SearchSpace search_space_of(const Manifest& manifest, const Search& search);

}  // namespace warpsweep
