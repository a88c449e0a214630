// A buffer's `check`: a C++ condition, compiled for the host, over copies of the buffers as a launch left them.
#pragma once

#include "build/recipe.hpp"
#include "described/mentions.hpp"
#include "device/device.hpp"

namespace warpsweep {

// One build serves every size. Throws a UserError if the condition does not read its own buffer.
Recipe check_recipe(const CaseValues& values, const BufferDescription& buffer);

class HostCheck {
 public:
  // `library` is what `check_recipe` built.
  HostCheck(const CaseValues& values, const BufferDescription& buffer, const std::string& library);

  // Whether the condition reads scratch or the launch's shape, which exist only during a case.
  [[nodiscard]] bool needs_case() const;
  // Throws CaseEnded, as wrong, unless the condition holds. `regions` has each buffer's.
  void require_holds(Device& device, const std::map<std::string, Region>& regions, const KernelLaunch& launch);

 private:
  // The copy of a buffer, in which narrow reals have become floats.
  struct HostCopy {
    const ElementType* type = nullptr;
    std::string bytes{};
    uint64_t count = 0;
  };
  using Function = void (*)(const uint64_t* words, int64_t count, int64_t* found);

  const BufferDescription* buffer_;
  uint64_t count_;
  std::vector<Mention> mentions_;
  std::map<std::string, HostCopy> copies_;
  Function function_;
};

}  // namespace warpsweep
