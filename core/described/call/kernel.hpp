// The kernel that a call names, as its cubin has it.
#pragma once

#include "binary/object_file.hpp"
#include "build/scan.hpp"
#include "described/described.hpp"

namespace warpsweep {

struct KernelParameter {
  std::string type;  // "const float*". Empty where a compiled kernel gives only the size.
  uint32_t bytes = 0;
  std::optional<uint64_t> default_bits{};  // If the call leaves it to a default that the compiler has worked out.

  [[nodiscard]] bool is_pointer() const { return type.ends_with('*'); }
  // With no `const` and no last `*`.
  [[nodiscard]] std::string plain_type() const;
  // Of it, of what it points to, or of their components. Null for a struct or `void`.
  [[nodiscard]] const ElementType* number_type() const;
  // Whether it reads such elements as what they are, as far as can be told.
  [[nodiscard]] bool takes(const ElementType& element) const;
};

// With the type of the numbers that it holds or points to.
KernelParameter numbers_of(const Declared& declared);

struct BuiltKernel {
  std::string symbol;
  std::string name;  // "product<64, float>".
  std::vector<KernelParameter> parameters;

  // "`add(float*, const float*, int)`".
  [[nodiscard]] std::string signature() const;
};

// With the types that its mangled name gives.
BuiltKernel read_kernel(const KernelSymbol& symbol);

// Whether the template's arguments in a kernel's `name` start with those in `wanted`.
bool starts_with_arguments(const std::string& name, const std::string& wanted);

// Among several of one name, it is the one that the call's arguments suit. Throws a UserError at the call.
BuiltKernel find_kernel(const CaseValues& values, const ObjectFile& cubin);

// "blur.cu has no kernel `blr`; it has blur, blur_plain".
std::string no_such_kernel(const Source& source, const std::string& name, const std::vector<std::string>& kernels);

}  // namespace warpsweep
