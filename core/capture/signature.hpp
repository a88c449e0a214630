// The names and types of a kernel's parameters, and of what those point to, as far as they are known.
#pragma once

#include <algorithm>
#include <deque>

#include "capture/launch.hpp"

namespace warpsweep::capture {

struct Type;

// A number, a pointer, or bytes of which nothing is known, such as a union's.
struct Field {
  std::string name;  // Its path: "grid.sides[2]". Empty for a type that is no struct.
  uint64_t offset = 0, bytes = 0;
  const ElementType* number = nullptr;
  bool is_pointer = false, points_to_const = false;
  const Type* pointed_to = nullptr;  // Null for `void` and `char`, which may stand for anything.

  [[nodiscard]] bool may_hold_pointer() const {
    return number == nullptr || (number->bytes == 8 && !number->is_real());
  }
};

// A struct's fields are those of its inner structs and arrays too. Bytes that no field covers are padding.
struct Type {
  uint64_t bytes = 0;
  std::vector<Field> fields{};

  // `offset` may be into an array of this type. Null within padding.
  [[nodiscard]] const Field* field_at(uint64_t offset) const;
  [[nodiscard]] bool may_hold_pointers() const { return std::ranges::any_of(fields, &Field::may_hold_pointer); }
};

class Signature {
 public:
  struct Parameter {
    std::string name;  // May be empty.
    const Type* type = nullptr;
    std::string spelling{};  // "const float*". Empty for an extern "C" kernel.
  };

  // `debug_cubin` is a build with nvcc -G. If it lacks the kernel, only the mangled symbol tells of the types.
  Signature(const PausedLaunch& paused, const std::string& debug_cubin);
  Signature(const Signature&) = delete;
  Signature& operator=(const Signature&) = delete;

  [[nodiscard]] const std::vector<Parameter>& parameters() const { return parameters_; }
  // For an array, its elements' type. Null if it is not known.
  [[nodiscard]] const Type* type_of_variable(const std::string& symbol) const;

 private:
  friend class DebugReader;

  std::deque<Type> types_;
  std::vector<Parameter> parameters_;
  std::map<std::string, const Type*> variables_;  // By their plain names.
};

// Whether the cubin has debugging information for the kernel.
bool describes_kernel(const std::string& cubin, const std::string& symbol);

}  // namespace warpsweep::capture
