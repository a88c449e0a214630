// The driver's calls that encode tensor maps, and the runtime's calls that find those by name.
#include <cuda.h>

#include <cstring>
#include <string>

#include "device/tensor_map.hpp"
#include "state.hpp"

using namespace ws::runtime;

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): CUDA's headers have their own names.
extern "C" {

CUresult cuTensorMapEncodeTiled(CUtensorMap* result, CUtensorMapDataType type, cuuint32_t sides, void* address,
                                const cuuint64_t* sizes, const cuuint64_t* strides, const cuuint32_t* box,
                                const cuuint32_t* steps, CUtensorMapInterleave interleave, CUtensorMapSwizzle swizzle,
                                CUtensorMapL2promotion /*promotion*/, CUtensorMapFloatOOBfill fill) {
  if (interleave != CU_TENSOR_MAP_INTERLEAVE_NONE) {
    refuse("an interleaved tensor map");
    return CUDA_ERROR_NOT_SUPPORTED;
  }
  if (sides == 0) return CUDA_ERROR_INVALID_VALUE;
  const std::optional<ws_tensor_map> map =
      warpsweep::emulated_form({.address = reinterpret_cast<uintptr_t>(address),
                                .type = type,
                                .swizzle = swizzle,
                                .fills_with_nan = fill != CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE,
                                .sizes = {sizes, sizes + sides},
                                .strides = {strides, strides + (sides - 1)},
                                .box = {box, box + sides},
                                .steps = {steps, steps + sides}});
  if (!map) return CUDA_ERROR_INVALID_VALUE;
  std::memset(result, 0, sizeof *result);
  std::memcpy(result, &*map, sizeof *map);
  return CUDA_SUCCESS;
}
CUresult cuTensorMapReplaceAddress(CUtensorMap* map, void* address) {
  constexpr uint64_t alignment = 16;
  if (reinterpret_cast<uintptr_t>(address) % alignment != 0) return CUDA_ERROR_INVALID_VALUE;
  std::memcpy(map, static_cast<const void*>(&address), sizeof address);
  return CUDA_SUCCESS;
}

CUresult cuInit(unsigned /*flags*/) { return CUDA_SUCCESS; }
CUresult cuDriverGetVersion(int* version) { return static_cast<CUresult>(cudaDriverGetVersion(version)); }
// The two APIs number these errors alike.
CUresult cuGetErrorString(CUresult error, const char** text) {
  *text = cudaGetErrorString(static_cast<cudaError_t>(error));
  return CUDA_SUCCESS;
}
CUresult cuGetErrorName(CUresult error, const char** name) { return cuGetErrorString(error, name); }

cudaError_t cudaGetDriverEntryPointByVersion(const char* name, void** function, unsigned /*version*/,
                                             unsigned long long /*flags*/, cudaDriverEntryPointQueryResult* status) {
  const std::string wanted = name;
  *function = wanted == "cuTensorMapEncodeTiled"      ? reinterpret_cast<void*>(cuTensorMapEncodeTiled)
              : wanted == "cuTensorMapReplaceAddress" ? reinterpret_cast<void*>(cuTensorMapReplaceAddress)
                                                      : nullptr;
  if (status != nullptr)
    *status = *function != nullptr ? cudaDriverEntryPointSuccess : cudaDriverEntryPointSymbolNotFound;
  return *function != nullptr ? cudaSuccess : refuse(("a call to `" + wanted + "`").c_str());
}
#undef cudaGetDriverEntryPoint
cudaError_t cudaGetDriverEntryPoint(const char* name, void** function, unsigned long long flags,
                                    cudaDriverEntryPointQueryResult* status) {
  return cudaGetDriverEntryPointByVersion(name, function, 0, flags, status);
}

}  // extern "C"
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
