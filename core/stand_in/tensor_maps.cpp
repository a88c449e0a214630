// The driver's calls that encode tensor maps, and the runtime's calls that find those by name.
#include <cuda.h>

#include <array>
#include <cstring>
#include <string>

#include "state.hpp"

namespace ws::runtime {
namespace {

constexpr uint64_t map_alignment = 16;

// Whether the driver would take this box. `swizzle` counts doublings of 16 bytes.
bool is_valid_row(CUtensorMapDataType type, cuuint32_t elements, CUtensorMapSwizzle swizzle) {
  constexpr std::array<uint64_t, 13> element_bytes{1, 2, 4, 4, 8, 8, 2, 4, 8, 2, 4, 4, 4};
  if (type >= element_bytes.size() || swizzle > CU_TENSOR_MAP_SWIZZLE_128B) return false;
  const uint64_t bytes = elements * element_bytes[type];
  return bytes % map_alignment == 0 && (swizzle == CU_TENSOR_MAP_SWIZZLE_NONE || bytes <= map_alignment << swizzle);
}

}  // namespace
}  // namespace ws::runtime

using namespace ws::runtime;

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): CUDA's headers have their own names.
extern "C" {

CUresult cuTensorMapEncodeTiled(CUtensorMap* result, CUtensorMapDataType type, cuuint32_t sides, void* address,
                                const cuuint64_t* sizes, const cuuint64_t* strides, const cuuint32_t* box,
                                const cuuint32_t* steps, CUtensorMapInterleave interleave, CUtensorMapSwizzle swizzle,
                                CUtensorMapL2promotion /*promotion*/, CUtensorMapFloatOOBfill fill) {
  constexpr uint32_t most_sides = 5, longest_box = 256, longest_step = 8;
  if (interleave != CU_TENSOR_MAP_INTERLEAVE_NONE) {
    refuse("an interleaved tensor map");
    return CUDA_ERROR_NOT_SUPPORTED;
  }
  if (sides - 1 >= most_sides || !is_valid_row(type, box[0], swizzle)) return CUDA_ERROR_INVALID_VALUE;
  ws_tensor_map map{.last_side = static_cast<uint8_t>(sides - 1),
                    .type = static_cast<uint8_t>(type),
                    .swizzle = static_cast<uint8_t>(swizzle),
                    .fills_with_nan = static_cast<uint8_t>(fill)};
  for (uint32_t side = 0; side < sides; ++side) {
    if (sizes[side] - 1 > UINT32_MAX || box[side] - 1 >= longest_box || steps[side] - 1 >= longest_step ||
        (side > 0 && strides[side - 1] % map_alignment != 0))
      return CUDA_ERROR_INVALID_VALUE;
    map.last_indexes[side] = static_cast<uint32_t>(sizes[side] - 1);
    map.box[side] = static_cast<uint16_t>(box[side]);
    map.steps[side] = static_cast<uint8_t>(steps[side]);
    if (side > 0) map.strides[side - 1] = strides[side - 1];
  }
  std::memset(result, 0, sizeof *result);
  std::memcpy(result, &map, sizeof map);
  return cuTensorMapReplaceAddress(result, address);
}
CUresult cuTensorMapReplaceAddress(CUtensorMap* map, void* address) {
  if (reinterpret_cast<uintptr_t>(address) % map_alignment != 0) return CUDA_ERROR_INVALID_VALUE;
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
