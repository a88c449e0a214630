// Reading a described benchmark's variants, and its `setup`.
#pragma once

#include "spec/description.hpp"

namespace warpsweep {

// The value of the mapping's `arrays`, or else `usual`.
std::string read_arrays(const YamlNode& mapping, const std::string& usual);

// `buffers` and `arrays` are the benchmark's. A buffer hides a `grid` or `block` of the same name.
VariantDescription read_variant(const YamlNode& node, const std::vector<BufferDescription>& buffers,
                                const std::string& arrays);
// Marks the buffers that the code names. Python that names none gives all the inputs that have no stated contents.
SpecCode read_setup(const YamlNode& node, std::vector<BufferDescription>& buffers, const std::string& arrays);

}  // namespace warpsweep
