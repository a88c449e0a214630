// The types of number that a buffer can hold, and what the runner knows about each.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "model/reals.hpp"

namespace warpsweep {

struct ElementType {
  std::string_view name;
  std::string_view cpp_name;
  Encoding encoding = Encoding::unsigned_integer;
  uint32_t bytes = 1;
  uint8_t large_byte = 0x7e;  // Repeated, it makes a very large number that is not NaN.

  // The rest is for reals.
  RealFormat format{};  // Empty for f64.
  // The default tolerance allows at least so many epsilons of the element, and so many of a typical element.
  double usual_epsilons = 0, typical_epsilons = 0;
  double least_tolerance = 0;    // The gap between subnormal values, where results often get that small.
  double rounding_epsilons = 0;  // The largest error for which a message suggests a tolerance.

  // The gap between 1 and the next real.
  [[nodiscard]] double epsilon() const {
    return encoding == Encoding::f64 ? 0x1p-52 : 1.0 / (1U << format.fraction_bits);
  }
  [[nodiscard]] bool is_real() const { return encoding > Encoding::signed_integer; }
  [[nodiscard]] bool is_narrow_real() const { return is_real() && bytes < sizeof(float); }
};

// Null unless it is a known type of that size.
const ElementType* find_element_type(std::string_view name, uint64_t bytes);

// Null unless it is a known type.
const ElementType* find_element_type(std::string_view name);
std::vector<std::string> element_type_names();

// Each reads a number of the type at `number`, in host memory. The first is for reals.
double real_value(const ElementType& type, const void* number);
long double number_value(const ElementType& type, const void* number);
std::string number_text(const ElementType& type, const void* number);

// Writes the nearest real of the type. An integer type must hold the value exactly, or this gives false.
bool store_number(const ElementType& type, long double value, void* number);

}  // namespace warpsweep
