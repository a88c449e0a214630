// A plugin's ties to the stand-in for CUDA's runtime, which its build for the emulator is linked with. Nothing here is
// for authors.
#pragma once

#include <cuda_runtime.h>

#include "../abi.h"

// The stand-in defines this function, and CUDA's own runtime does not.
extern "C" __attribute__((weak, visibility("hidden"))) void ws_use_emulator(const ws_device* device);

namespace ws::detail {
inline bool is_for_emulator() { return &ws_use_emulator != nullptr; }
}  // namespace ws::detail

// The stand-in's cudaGetDeviceProperties. The layout of cudaDeviceProp differs between toolkits, so this part is
// compiled with the plugin.
extern "C" __attribute__((used, visibility("hidden"))) inline void ws_fill_properties(cudaDeviceProp* all) {
  const auto fill = [](auto& field, cudaDeviceAttr attribute) {
    int value = 0;
    cudaDeviceGetAttribute(&value, attribute, 0);
    field = value;
  };
  *all = {.name = "the emulator", .totalGlobalMem = size_t{1} << 30};
  fill(all->major, cudaDevAttrComputeCapabilityMajor);
  fill(all->multiProcessorCount, cudaDevAttrMultiProcessorCount);
  fill(all->warpSize, cudaDevAttrWarpSize);
  fill(all->maxThreadsPerBlock, cudaDevAttrMaxThreadsPerBlock);
  fill(all->maxThreadsDim[0], cudaDevAttrMaxBlockDimX);
  fill(all->maxThreadsDim[1], cudaDevAttrMaxBlockDimY);
  fill(all->maxThreadsDim[2], cudaDevAttrMaxBlockDimZ);
  fill(all->maxGridSize[0], cudaDevAttrMaxGridDimX);
  fill(all->maxGridSize[1], cudaDevAttrMaxGridDimY);
  fill(all->maxGridSize[2], cudaDevAttrMaxGridDimZ);
  fill(all->maxThreadsPerMultiProcessor, cudaDevAttrMaxThreadsPerMultiProcessor);
  fill(all->maxBlocksPerMultiProcessor, cudaDevAttrMaxBlocksPerMultiprocessor);
  fill(all->regsPerBlock, cudaDevAttrMaxRegistersPerBlock);
  fill(all->regsPerMultiprocessor, cudaDevAttrMaxRegistersPerMultiprocessor);
  fill(all->sharedMemPerBlock, cudaDevAttrMaxSharedMemoryPerBlock);
  fill(all->sharedMemPerBlockOptin, cudaDevAttrMaxSharedMemoryPerBlockOptin);
  fill(all->reservedSharedMemPerBlock, cudaDevAttrReservedSharedMemoryPerBlock);
  fill(all->sharedMemPerMultiprocessor, cudaDevAttrMaxSharedMemoryPerMultiprocessor);
  fill(all->totalConstMem, cudaDevAttrTotalConstantMemory);
  fill(all->cooperativeLaunch, cudaDevAttrCooperativeLaunch);
  fill(all->unifiedAddressing, cudaDevAttrUnifiedAddressing);
  fill(all->managedMemory, cudaDevAttrManagedMemory);
  fill(all->canMapHostMemory, cudaDevAttrCanMapHostMemory);
  fill(all->concurrentKernels, cudaDevAttrConcurrentKernels);
}
