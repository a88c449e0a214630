// The types of number that a buffer can hold, and what the runner knows about each.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace warpsweep {

enum class Encoding { unsigned_integer, signed_integer, f64, f32 };

struct ElementType {
  std::string_view name;
  Encoding encoding = Encoding::unsigned_integer;
  uint32_t bytes = 1;

  [[nodiscard]] bool is_real() const { return encoding > Encoding::signed_integer; }
};

// Null unless it is a known type of that size.
const ElementType* find_element_type(std::string_view name, uint64_t bytes);

// In decimals. `bits` holds the number in its low bytes.
std::string number_text(const ElementType& type, uint64_t bits);

}  // namespace warpsweep
