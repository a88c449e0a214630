// The mappings of a spec's `sweep`, and their axes.
#pragma once

#include "spec/spec.hpp"

namespace warpsweep {

// Adds the axis that a mapping's child gives. `define` gives several, and `define.NAME` one of those.
void add_axes(std::vector<Axis>& axes, const YamlNode& node);

// Throws a UserError at a list such as `[16,384, 32,768]`, which has commas of two kinds and neither rises nor falls.
void refuse_thousands(const Axis& axis);

// `shared_benchmark` is the spec's top one, or null.
Sweep read_sweep(const YamlNode& node, const YamlNode* shared_benchmark);

}  // namespace warpsweep
