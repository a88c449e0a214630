// Sorting a result that may come in any order, so that it can be compared element by element.
#pragma once

#include <span>
#include <string>

#include "model/element_type.hpp"

namespace warpsweep {

// Sorts the numbers in `bytes`, within each stretch of `stretch` numbers. If `only` is not empty, it has a byte for
// each number, and a number whose byte is 0 stays where it is.
void sort_stretches(std::string& bytes, const ElementType& type, uint64_t stretch, std::span<const uint8_t> only);

}  // namespace warpsweep
