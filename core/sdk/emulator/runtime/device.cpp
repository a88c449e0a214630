// Errors, and questions about the device. It answers as a small H100 would.
#include <cstring>
#include <map>
#include <utility>

#include "state.hpp"

using namespace ws::runtime;

namespace {

cudaDeviceProp properties() {
  cudaDeviceProp all{};
  std::strcpy(all.name, "the emulator");
  all.major = 9;
  all.multiProcessorCount = static_cast<int>(device.sms);
  all.warpSize = 32;
  all.maxThreadsPerBlock = all.maxThreadsDim[0] = all.maxThreadsDim[1] = 1024;
  all.maxThreadsDim[2] = 64;
  all.maxGridSize[0] = INT32_MAX;
  all.maxGridSize[1] = all.maxGridSize[2] = 65535;
  all.maxThreadsPerMultiProcessor = 2048;
  all.maxBlocksPerMultiProcessor = 32;
  all.regsPerBlock = all.regsPerMultiprocessor = 65536;
  all.sharedMemPerBlock = 48 << 10;
  all.sharedMemPerBlockOptin = device.shared_bytes_per_block;
  all.reservedSharedMemPerBlock = 1 << 10;
  all.sharedMemPerMultiprocessor = all.sharedMemPerBlockOptin + all.reservedSharedMemPerBlock;
  all.totalConstMem = 64 << 10;
  all.totalGlobalMem = size_t{1} << 30;
  all.cooperativeLaunch = all.unifiedAddressing = all.managedMemory = all.canMapHostMemory = all.concurrentKernels = 1;
  return all;
}

}  // namespace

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
cudaError_t cudaGetDeviceProperties(cudaDeviceProp* all, int /*ordinal*/) {
  *all = properties();
  return cudaSuccess;
}

// Any other is 0, which says of a feature that the device lacks it.
cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int /*ordinal*/) {
  const cudaDeviceProp all = properties();
  std::map<cudaDeviceAttr, size_t> known{{cudaDevAttrComputeCapabilityMajor, all.major},
                                         {cudaDevAttrMultiProcessorCount, all.multiProcessorCount},
                                         {cudaDevAttrWarpSize, all.warpSize},
                                         {cudaDevAttrMaxThreadsPerBlock, all.maxThreadsPerBlock},
                                         {cudaDevAttrMaxBlockDimX, all.maxThreadsDim[0]},
                                         {cudaDevAttrMaxBlockDimY, all.maxThreadsDim[1]},
                                         {cudaDevAttrMaxBlockDimZ, all.maxThreadsDim[2]},
                                         {cudaDevAttrMaxGridDimX, all.maxGridSize[0]},
                                         {cudaDevAttrMaxGridDimY, all.maxGridSize[1]},
                                         {cudaDevAttrMaxGridDimZ, all.maxGridSize[2]},
                                         {cudaDevAttrMaxThreadsPerMultiProcessor, all.maxThreadsPerMultiProcessor},
                                         {cudaDevAttrMaxBlocksPerMultiprocessor, all.maxBlocksPerMultiProcessor},
                                         {cudaDevAttrMaxRegistersPerBlock, all.regsPerBlock},
                                         {cudaDevAttrMaxRegistersPerMultiprocessor, all.regsPerMultiprocessor},
                                         {cudaDevAttrMaxSharedMemoryPerBlock, all.sharedMemPerBlock},
                                         {cudaDevAttrMaxSharedMemoryPerBlockOptin, all.sharedMemPerBlockOptin},
                                         {cudaDevAttrReservedSharedMemoryPerBlock, all.reservedSharedMemPerBlock},
                                         {cudaDevAttrMaxSharedMemoryPerMultiprocessor, all.sharedMemPerMultiprocessor},
                                         {cudaDevAttrTotalConstantMemory, all.totalConstMem},
                                         {cudaDevAttrCooperativeLaunch, all.cooperativeLaunch},
                                         {cudaDevAttrUnifiedAddressing, all.unifiedAddressing},
                                         {cudaDevAttrManagedMemory, all.managedMemory}};
  *value = static_cast<int>(known[attribute]);
  return cudaSuccess;
}

}  // extern "C"
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
