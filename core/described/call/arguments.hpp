// A call's arguments, as the spec gives them.
#pragma once

#include "described/described.hpp"

namespace warpsweep {

// A buffer, a number, a struct, a tensor map, or with none of those a null pointer.
struct Argument {
  Text text;
  const BufferDescription* buffer = nullptr;
  std::optional<Expression> value{};  // With a buffer, how many elements into it the pointer is.
  std::string cast{};                 // What a buffer's pointer is made to point to: "float4".
  const StructDescription* structure = nullptr;
  const TensorMapDescription* map = nullptr;
  std::vector<Argument> parts{};  // A struct's fields, in order; or a tensor map's pointer and then its numbers.
};

std::vector<Argument> read_arguments(const Described& described, const Call& call);

// The arguments with all their parts.
std::vector<Argument> all_parts_of(const Described& described, const Call& call);

// Expressions have only finite numbers, so `fill` and an argument take "inf", "-inf" and "nan" as words.
bool is_infinity_or_nan(const std::string& text);

}  // namespace warpsweep
