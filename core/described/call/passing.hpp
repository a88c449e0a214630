// A call's arguments, checked against the kernel's parameters and turned into bytes.
#pragma once

#include "described/call/kernel.hpp"
#include "device/device.hpp"

namespace warpsweep {

// What one parameter is given, but for the addresses of the buffers.
struct PassedArgument {
  // A pointer so many bytes into a buffer, or a tensor map that starts there.
  struct Link {
    uint64_t place = 0;  // Within `bytes`.
    const BufferDescription* buffer = nullptr;
    uint64_t offset = 0;
    std::optional<TensorMap> map{};
    Location where{};
    std::optional<Expression> index{};      // The formula of `offset`, in elements.
    std::vector<Expression> map_numbers{};  // The formulas of the map's numbers, as `Argument::parts` lists them.
  };
  // A number within `bytes`, with the formula that gave it.
  struct Number {
    uint64_t place = 0;
    const ElementType* type = nullptr;
    Expression formula;
  };

  std::string bytes;
  std::vector<Link> links{};
  std::vector<Number> numbers{};
};

// Throws a UserError at an argument that does not suit.
std::vector<PassedArgument> pass_arguments(const CaseValues& values, const BuiltKernel& kernel);

// The argument as a launch takes it. `regions` are by the buffers' names.
std::string linked_bytes(const PassedArgument& argument, const std::map<std::string, Region>& regions, Device& device);

}  // namespace warpsweep
