// A spec for a source's kernels, as far as their declarations tell.
#pragma once

#include <string>

#include "model/source.hpp"

namespace warpsweep {

// `path` is the source's, from the spec's folder. Throws a UserError if it has no kernel.
std::string draft_spec(const Source& source, const std::string& path);

}  // namespace warpsweep
