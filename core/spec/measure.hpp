// The spec's `measure:` mapping.
#pragma once

#include "model/manifest.hpp"
#include "spec/text.hpp"

namespace warpsweep {

void set_measure(Measure& measure, const Text& key, const Text& value);

}  // namespace warpsweep
