// One entry of a described benchmark's `buffers`.
#pragma once

#include "spec/description.hpp"

namespace warpsweep {

BufferDescription read_buffer(const YamlNode& node);

// "f32" for "float", "float32" or "F32", and so on. Any other word comes back as it is.
std::string element_type_word(const std::string& word);

}  // namespace warpsweep
