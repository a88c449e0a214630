// What the header of a data file says. Each reader throws a UserError with the cause.
#pragma once

#include <optional>

#include "data/array.hpp"

namespace warpsweep {

struct ArrayHeader {
  const ElementType* type = nullptr;
  std::vector<uint64_t> shape;
  uint64_t begin = 0;           // Counted from the header's end.
  std::optional<uint64_t> end;  // With none, the numbers go on to the file's end.
};

// `text` is the Python dictionary.
ArrayHeader parse_npy_header(const std::string& text);
// `text` is the JSON object.
ArrayHeader parse_safetensors_header(const std::string& text, const std::string& tensor);

}  // namespace warpsweep
