// The part of the CUDA runtime that plugins use. Work runs as it is issued, which is one legal order for streams.
#pragma once

#include <cstddef>
#include <cstring>
#include <type_traits>

#include "keywords.hpp"

enum cudaError_t {
  cudaSuccess = 0,
  cudaErrorMemoryAllocation = 2,
  cudaErrorInsufficientDriver = 35,
  cudaErrorNoKernelImageForDevice = 209,
  cudaErrorUnsupportedPtxVersion = 222,
  cudaErrorLaunchFailure = 719
};
enum cudaMemcpyKind {
  cudaMemcpyHostToHost,
  cudaMemcpyHostToDevice,
  cudaMemcpyDeviceToHost,
  cudaMemcpyDeviceToDevice,
  cudaMemcpyDefault
};
enum cudaFuncAttribute { cudaFuncAttributeMaxDynamicSharedMemorySize, cudaFuncAttributePreferredSharedMemoryCarveout };
constexpr unsigned cudaStreamNonBlocking = 1;
constexpr unsigned cudaEventDisableTiming = 2;

using cudaStream_t = struct CUstream_st*;
using cudaEvent_t = struct CUevent_st*;

struct cudaLaunchConfig_t {
  dim3 gridDim, blockDim;
  size_t dynamicSmemBytes = 0;
  cudaStream_t stream = nullptr;
};

// Registers and occupancy belong to a GPU's machine code, so no kernel is limited by them here.
struct cudaFuncAttributes {
  size_t sharedSizeBytes = 0, localSizeBytes = 0;
  int maxThreadsPerBlock = 1024, numRegs = 0, maxDynamicSharedSizeBytes = 0;
};

inline const char* cudaGetErrorString(cudaError_t error) {
  return error == cudaSuccess ? "no error" : error == cudaErrorMemoryAllocation ? "out of memory" : "the launch failed";
}

// With all work finished as it is issued, these have nothing to do.
#define WARPSWEEP_NOTHING_TO_DO(name)                \
  template <class... Arguments>                      \
  cudaError_t name(const Arguments&... /*unused*/) { \
    return cudaSuccess;                              \
  }
WARPSWEEP_NOTHING_TO_DO(cudaSetDevice)
WARPSWEEP_NOTHING_TO_DO(cudaGetLastError)
WARPSWEEP_NOTHING_TO_DO(cudaPeekAtLastError)
WARPSWEEP_NOTHING_TO_DO(cudaDeviceSynchronize)
WARPSWEEP_NOTHING_TO_DO(cudaStreamCreate)
WARPSWEEP_NOTHING_TO_DO(cudaStreamCreateWithFlags)
WARPSWEEP_NOTHING_TO_DO(cudaStreamDestroy)
WARPSWEEP_NOTHING_TO_DO(cudaStreamSynchronize)
WARPSWEEP_NOTHING_TO_DO(cudaStreamWaitEvent)
WARPSWEEP_NOTHING_TO_DO(cudaEventCreate)
WARPSWEEP_NOTHING_TO_DO(cudaEventCreateWithFlags)
WARPSWEEP_NOTHING_TO_DO(cudaEventDestroy)
WARPSWEEP_NOTHING_TO_DO(cudaEventRecord)
WARPSWEEP_NOTHING_TO_DO(cudaEventSynchronize)
WARPSWEEP_NOTHING_TO_DO(cudaFuncSetAttribute)
#undef WARPSWEEP_NOTHING_TO_DO

template <class Kernel>
cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, Kernel /*kernel*/) {
  *attributes = {};
  return cudaSuccess;
}
template <class Kernel>
cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, Kernel /*kernel*/, int /*threads*/,
                                                          size_t /*shared_bytes*/) {
  *blocks = 1;
  return cudaSuccess;
}

template <class T>
cudaError_t cudaMalloc(T** data, size_t bytes) {
  *data = static_cast<T*>(ws_emulator_table->allocate(ws_emulator_table->self, bytes));
  return *data != nullptr ? cudaSuccess : cudaErrorMemoryAllocation;
}
inline cudaError_t cudaFree(void* data) {
  ws_emulator_table->release(ws_emulator_table->self, data);
  return cudaSuccess;
}
template <class T>
cudaError_t cudaMallocHost(T** data, size_t bytes) {
  return cudaMalloc(data, bytes);
}
inline cudaError_t cudaFreeHost(void* data) { return cudaFree(data); }

extern "C" void ws_copy_unseen(void* to, const void* from, size_t bytes);
extern "C" void ws_set_unseen(void* to, int byte, size_t bytes);

inline cudaError_t cudaMemcpy(void* to, const void* from, size_t bytes, cudaMemcpyKind /*kind*/) {
  if (bytes > 0) ws_copy_unseen(to, from, bytes);
  return cudaSuccess;
}
inline cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t bytes, cudaMemcpyKind kind,
                                   cudaStream_t /*stream*/ = nullptr) {
  return cudaMemcpy(to, from, bytes, kind);
}
inline cudaError_t cudaMemset(void* to, int byte, size_t bytes) {
  if (bytes > 0) ws_set_unseen(to, byte, bytes);
  return cudaSuccess;
}
inline cudaError_t cudaMemsetAsync(void* to, int byte, size_t bytes, cudaStream_t /*stream*/ = nullptr) {
  return cudaMemset(to, byte, bytes);
}

template <class Symbol>
cudaError_t cudaGetSymbolAddress(void** address, Symbol& symbol) {
  *address = &symbol;
  return cudaSuccess;
}
template <class Symbol>
cudaError_t cudaMemcpyToSymbol(Symbol& symbol, const void* from, size_t bytes, size_t offset = 0,
                               cudaMemcpyKind kind = cudaMemcpyDefault) {
  return cudaMemcpy(reinterpret_cast<char*>(&symbol) + offset, from, bytes, kind);
}
template <class Symbol>
cudaError_t cudaMemcpyToSymbolAsync(Symbol& symbol, const void* from, size_t bytes, size_t offset = 0,
                                    cudaMemcpyKind kind = cudaMemcpyDefault, cudaStream_t /*stream*/ = nullptr) {
  return cudaMemcpyToSymbol(symbol, from, bytes, offset, kind);
}
template <class Symbol>
cudaError_t cudaMemcpyFromSymbol(void* to, const Symbol& symbol, size_t bytes, size_t offset = 0,
                                 cudaMemcpyKind kind = cudaMemcpyDefault) {
  return cudaMemcpy(to, reinterpret_cast<const char*>(&symbol) + offset, bytes, kind);
}

namespace ws::emulated {

template <class Call>
WARPSWEEP_UNTRACED void run_thread(const void* call) {
  (*static_cast<const Call*>(call))();
}

template <class... Parameters>
cudaError_t launch(const cudaLaunchConfig_t& config, void (*kernel)(Parameters...),
                   std::type_identity_t<Parameters>... arguments) {
  const auto call = [=]() WARPSWEEP_UNTRACED { kernel(arguments...); };
  const dim3 grid = config.gridDim;
  const dim3 block = config.blockDim;
  const ws_emulated_launch launch{sizeof(ws_emulated_launch),
                                  {grid.x, grid.y, grid.z},
                                  {block.x, block.y, block.z},
                                  config.dynamicSmemBytes,
                                  run_thread<decltype(call)>,
                                  &call,
                                  sizeof call,
                                  ws_find_builtins};
  return ws_emulator_table->launch(ws_emulator_table->self, &launch) == WS_OK ? cudaSuccess : cudaErrorLaunchFailure;
}

}  // namespace ws::emulated

template <class... Parameters, class... Arguments>
cudaError_t cudaLaunchKernelEx(const cudaLaunchConfig_t* config, void (*kernel)(Parameters...),
                               const Arguments&... arguments) {
  return ws::emulated::launch(*config, kernel, arguments...);
}
