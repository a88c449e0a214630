// Telling from their bits what type numbers are of, where no signature says.
#pragma once

#include <string_view>

#include "model/element_type.hpp"

namespace warpsweep::capture {

// `sample` is words of 8 bytes from all over the buffer, or the whole of a small buffer. `symbol` is the kernel's,
// which may name a narrow real. Whatever does not look like reals is taken for integers, and so is compared exactly.
const ElementType& guess_type(std::string_view sample, uint64_t buffer_bytes, std::string_view symbol);

// For an argument, or a field of one, of 1, 2, 4 or 8 bytes.
const ElementType& guess_type_of_number(std::string_view bytes);

}  // namespace warpsweep::capture
