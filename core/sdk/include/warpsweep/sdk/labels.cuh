// What a timeline calls a kernel or a copy. Nothing here is for authors.
#pragma once

#include "errors.cuh"

namespace ws::detail {

inline const char* kernel_label(const void* kernel) {
  const char* name = nullptr;
  cuda(cudaFuncGetName(&name, kernel));
  return name;
}

inline bool is_on_device(const void* address) {
  cudaPointerAttributes attributes{};
  cuda(cudaPointerGetAttributes(&attributes, address));
  return attributes.type == cudaMemoryTypeDevice;
}

inline const char* copy_label(const void* to, const void* from) {
  if (is_on_device(to) == is_on_device(from)) return "copy";
  return is_on_device(to) ? "copy to device" : "copy to host";
}

}  // namespace ws::detail
