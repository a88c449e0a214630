// The spec's `measure:` mapping.
#pragma once

#include "model/manifest.hpp"
#include "spec/yaml.hpp"

namespace warpsweep {

// `measure.drop`, in a search that does not set it.
constexpr double usual_drop = 1.5;

void set_measure(Measure& measure, const Text& key, const Text& value);
// Reads the mapping under `tolerance`.
StatedTolerance read_tolerance(const YamlNode& node);

}  // namespace warpsweep
