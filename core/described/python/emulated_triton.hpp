// Runs Triton's kernels on the emulator, for Python whose tensors lie in the host's memory.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "described/code/cpu_code.hpp"

namespace warpsweep {

// Each launch copies its tensors into the emulator's memory and back, so the emulator knows each tensor's exact bounds.
class EmulatedTriton {
 public:
  // `buffers` give their names to the tensors that lie in them. Both arguments must outlive this object.
  EmulatedTriton(Device& device, const std::vector<CpuBuffer>& buffers) : device_(&device), buffers_(&buffers) {}
  EmulatedTriton(const EmulatedTriton&) = delete;
  EmulatedTriton& operator=(const EmulatedTriton&) = delete;

  // The addresses of a function and of its first argument, for warpsweep_host/pretend_triton.py. Null on a GPU.
  [[nodiscard]] nlohmann::json entry();

  // Runs Python that may call that function. A launch's own failure is thrown in place of Python's exception.
  void while_serving(const Action& python);

 private:
  void launch(const nlohmann::json& request);

  Device* device_;
  const std::vector<CpuBuffer>* buffers_;
  std::exception_ptr failure_;
};

}  // namespace warpsweep
