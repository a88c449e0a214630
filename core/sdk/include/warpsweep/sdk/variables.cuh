// Tells the runner where the plugin's __device__ variables are, so that no launch can ride on what an earlier one left
// in them. Nothing here is for authors.
#pragma once

#include <string_view>
#include <vector>

#include "errors.cuh"

namespace ws::detail {

struct DeviceVariable {
  const void* symbol;
  const char* name;
  size_t bytes;
};

// Hidden, so that two plugins in one process never share it.
__attribute__((visibility("hidden"))) inline std::vector<DeviceVariable>& device_variables() {
  static std::vector<DeviceVariable> all;
  return all;
}

inline void declare_variables(const ws_setup& runner) {
  for (const auto& [symbol, name, bytes] : device_variables()) {
    void* data = nullptr;
    if (cudaGetSymbolAddress(&data, symbol) == cudaSuccess) {
      call(runner.variable, runner.self, name, data, uint64_t{bytes});
    } else {
      cudaGetLastError();  // The compiler or the linker has dropped it.
    }
  }
}

}  // namespace ws::detail

// CUDA cannot list a module's variables. But nvcc ends each source file with a call to __cudaRegisterVar for each of
// them, so that name is given to a function here, which takes a note and calls the runtime's own.
#ifndef __CUDA_ARCH__
extern "C" {
void __cudaRegisterVar(void**, char*, char*, const char*, int, size_t, int, int) asm("ws_note_variable");
void ws_register_variable(void**, char*, char*, const char*, int, size_t, int, int) asm("__cudaRegisterVar");

__attribute__((used, visibility("hidden"))) inline void ws_note_variable(void** module, char* symbol, char* address,
                                                                         const char* name, int is_extern, size_t bytes,
                                                                         int is_constant, int is_global) {
  // The toolkit's headers define dozens of empty function objects.
  const std::string_view text = name;
  const bool is_toolkits = bytes == 1 && (text.find("4cuda") != text.npos || text.find("6thrust") != text.npos);
  if (is_constant == 0 && is_extern == 0 && !is_toolkits)
    ws::detail::device_variables().push_back({symbol, name, bytes});
  ws_register_variable(module, symbol, address, name, is_extern, bytes, is_constant, is_global);
}
}
#endif
