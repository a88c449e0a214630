// A call's arguments: read from the spec, then checked and converted against the kernel's parameters.
#pragma once

#include "described/call/kernel.hpp"
#include "described/described.hpp"

namespace warpsweep {

// A buffer, a number, or with neither a null pointer.
struct Argument {
  Text text;
  const BufferDescription* buffer = nullptr;
  std::optional<Expression> value{};  // With a buffer, how many elements into it the pointer is.
  std::string cast{};                 // What a buffer's pointer is made to point to: "float4".
};

std::vector<Argument> read_arguments(const Described& described, const Call& call);

// What one parameter is given: a pointer so many bytes into a buffer, or else these bits.
struct PassedArgument {
  const BufferDescription* buffer = nullptr;
  uint64_t bits = 0;
};

// Throws a UserError at an argument that does not suit.
std::vector<PassedArgument> pass_arguments(const CaseValues& values, const BuiltKernel& kernel);

// Expressions have only finite numbers, so `fill` and an argument take "inf", "-inf" and "nan" as words.
bool is_infinity_or_nan(const std::string& text);

}  // namespace warpsweep
