// The buffers and parameters that a spec's C++ names.
#pragma once

#include "described/described.hpp"

namespace warpsweep {

// A buffer, or else a number.
struct Mention {
  std::string name;
  Location where;
  const BufferDescription* buffer = nullptr;
  Value number{};

  // For a number: its type in C++, and its bits as that type.
  [[nodiscard]] const char* cpp_type() const { return std::holds_alternative<double>(number) ? "double" : "long long"; }
  [[nodiscard]] uint64_t bits() const;
};

// Each once, in the order of the code.
std::vector<Mention> mentions_in(const CaseValues& values, const Text& code);

// Whether the buffer has an `expect` that reads no buffer with default contents, and so states its answer outright.
bool has_stated_answer(const CaseValues& values, const BufferDescription& buffer);

}  // namespace warpsweep
