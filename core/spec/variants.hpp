// Reading a described benchmark's variants, and its `setup`.
#pragma once

#include "spec/description.hpp"

namespace warpsweep {

// `buffers` are the benchmark's, which hide a `grid` or `block` of the same name.
VariantDescription read_variant(const YamlNode& node, const std::vector<BufferDescription>& buffers);
// Marks the buffers that the code names.
SpecCode read_setup(const YamlNode& node, std::vector<BufferDescription>& buffers);

}  // namespace warpsweep
