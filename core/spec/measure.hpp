// The spec's `measure:` mapping.
#pragma once

#include "model/manifest.hpp"
#include "spec/yaml.hpp"

namespace warpsweep {

void set_measure(Measure& measure, const Text& key, const Text& value);
// Reads the mapping under `tolerance`.
Tolerance read_tolerance(const YamlNode& node);

}  // namespace warpsweep
