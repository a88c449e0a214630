// Sorting a result that may come in any order, so that it can be compared element by element.
#pragma once

#include <span>
#include <string>

#include "verify/sample.hpp"

namespace warpsweep {

// Sorts the numbers in `bytes`, within each stretch of `stretch` numbers. If `only` is not empty, it has a byte for
// each number, and a number whose byte is 0 stays where it is.
void sort_stretches(std::string& bytes, const ElementType& type, uint64_t stretch, std::span<const uint8_t> only);

// The same for structs, by their members. Integers count before reals, whose rounding could change the order.
void sort_stretches(std::string& bytes, uint64_t element_bytes, std::vector<Member> members, uint64_t stretch,
                    std::span<const uint8_t> only);

}  // namespace warpsweep
