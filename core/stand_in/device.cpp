// Errors, and questions about the device. The stand-in answers as a small GPU of the plugin's architecture would.
#include <map>
#include <utility>

#include "state.hpp"

using namespace ws::runtime;

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): CUDA's headers have their own names.
extern "C" {

cudaError_t cudaGetLastError() { return std::exchange(last_error, cudaSuccess); }
cudaError_t cudaPeekAtLastError() { return last_error; }

const char* cudaGetErrorString(cudaError_t error) {
  static const std::map<cudaError_t, const char*> texts{
      {cudaSuccess, "no error"},
      {cudaErrorInvalidValue, "invalid argument"},
      {cudaErrorMemoryAllocation, "out of memory"},
      {cudaErrorInitializationError, "the emulator has not started yet"},
      {cudaErrorInvalidSymbol, "invalid device symbol"},
      {cudaErrorInvalidDeviceFunction, "invalid device function"},
      {cudaErrorCooperativeLaunchTooLarge, "too many blocks in a cooperative launch"},
      {cudaErrorNotSupported, "the emulator lacks this call"}};
  return texts.contains(error) ? texts.at(error) : "the launch failed";
}
const char* cudaGetErrorName(cudaError_t error) { return cudaGetErrorString(error); }

cudaError_t cudaSetDevice(int ordinal) { return ordinal == 0 ? cudaSuccess : fail(cudaErrorInvalidValue); }
cudaError_t cudaGetDevice(int* ordinal) {
  *ordinal = 0;
  return cudaSuccess;
}
cudaError_t cudaGetDeviceCount(int* count) {
  *count = 1;
  return cudaSuccess;
}
cudaError_t cudaRuntimeGetVersion(int* version) {
  *version = CUDART_VERSION;
  return cudaSuccess;
}
cudaError_t cudaDriverGetVersion(int* version) { return cudaRuntimeGetVersion(version); }
// CUDA 12's headers add _v2 to this function's name, and CUDA 13's do not. The plugin's sdk fills in the properties.
#undef cudaGetDeviceProperties
void ws_fill_properties(cudaDeviceProp* all);
cudaError_t cudaGetDeviceProperties(cudaDeviceProp* all, int /*ordinal*/) {
  ws_fill_properties(all);
  return cudaSuccess;
}
cudaError_t cudaGetDeviceProperties_v2(cudaDeviceProp* all, int ordinal) {
  return cudaGetDeviceProperties(all, ordinal);
}

// An attribute that is not listed is 0, which says that the device lacks the feature.
cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int /*ordinal*/) {
  constexpr size_t reserved_shared_bytes = 1 << 10, nominal_kilohertz = 1000000;
  const warpsweep::SmLimits sm = warpsweep::sm_limits_of(compute_capability);
  std::map<cudaDeviceAttr, size_t> known{
      {cudaDevAttrComputeCapabilityMajor, compute_capability / 10},
      {cudaDevAttrComputeCapabilityMinor, compute_capability % 10},
      {cudaDevAttrMultiProcessorCount, device.sms},
      {cudaDevAttrWarpSize, 32},
      {cudaDevAttrMaxThreadsPerBlock, 1024},
      {cudaDevAttrMaxBlockDimX, 1024},
      {cudaDevAttrMaxBlockDimY, 1024},
      {cudaDevAttrMaxBlockDimZ, 64},
      {cudaDevAttrMaxGridDimX, INT32_MAX},
      {cudaDevAttrMaxGridDimY, 65535},
      {cudaDevAttrMaxGridDimZ, 65535},
      {cudaDevAttrMaxThreadsPerMultiProcessor, 32 * sm.warps},
      {cudaDevAttrMaxBlocksPerMultiprocessor, sm.blocks},
      {cudaDevAttrMaxRegistersPerBlock, 65536},
      {cudaDevAttrMaxRegistersPerMultiprocessor, 65536},
      {cudaDevAttrMaxSharedMemoryPerBlock, 48 << 10},
      {cudaDevAttrMaxSharedMemoryPerBlockOptin, device.shared_bytes_per_block},
      {cudaDevAttrReservedSharedMemoryPerBlock, reserved_shared_bytes},
      {cudaDevAttrMaxSharedMemoryPerMultiprocessor, device.shared_bytes_per_block + reserved_shared_bytes},
      {cudaDevAttrTotalConstantMemory, 64 << 10},
      {cudaDevAttrCooperativeLaunch, 1},
      {cudaDevAttrClusterLaunch, compute_capability >= 90 ? 1 : 0},
      {cudaDevAttrMemoryPoolsSupported, 1},
      {cudaDevAttrClockRate, nominal_kilohertz},
      {cudaDevAttrMemoryClockRate, nominal_kilohertz},
      {cudaDevAttrGlobalMemoryBusWidth, 256},
      {cudaDevAttrTextureAlignment, 512},
      {cudaDevAttrTexturePitchAlignment, 32},
      {cudaDevAttrUnifiedAddressing, 1},
      {cudaDevAttrManagedMemory, 1},
      {cudaDevAttrCanMapHostMemory, 1},
      {cudaDevAttrConcurrentKernels, 1}};
  *value = static_cast<int>(known[attribute]);
  return cudaSuccess;
}

}  // extern "C"
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
