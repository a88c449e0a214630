// As much of CUDA's runtime as a launcher calls, for a machine with no GPU. Each call that queues work prints a line.
#pragma once

#include <cuda_runtime_api.h>

#include <cstdio>
#include <cstring>

static const char* gpu_model = "NVIDIA H100";
static int gpu_major = 9, gpu_number = 0, int_argument = -1;

extern "C" {
cudaError_t cudaGetDevice(int* device) { return *device = gpu_number, cudaSuccess; }
cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int) {
  std::strcpy(properties->name, gpu_model);
  properties->major = gpu_major, properties->multiProcessorCount = 10;
  return cudaSuccess;
}
cudaError_t cudaLibraryLoadData(cudaLibrary_t* library, const void* code, cudaJitOption*, void**, unsigned,
                                cudaLibraryOption*, void**, unsigned) {
  *library = cudaLibrary_t(code);
  return std::memcmp(code, "\177ELF", 4) == 0 ? cudaSuccess : cudaErrorInvalidKernelImage;
}
cudaError_t cudaLibraryGetKernel(cudaKernel_t* kernel, cudaLibrary_t, const char* name) {
  return *kernel = cudaKernel_t(name), cudaSuccess;
}
cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t* config, const void* name, void** arguments) {
  std::printf("%s grid=%u block=%u", static_cast<const char*>(name), config->gridDim.x, config->blockDim.x);
  if (int_argument >= 0) std::printf(" argument=%d", *static_cast<int*>(arguments[int_argument]));
  return std::puts(""), cudaSuccess;
}
cudaError_t cudaMallocAsync(void** memory, size_t bytes, cudaStream_t) {
  return *memory = &gpu_major, std::printf("allocate %zu\n", bytes), cudaSuccess;
}
cudaError_t cudaFreeAsync(void*, cudaStream_t) { return std::puts("free"), cudaSuccess; }
cudaError_t cudaMemsetAsync(void*, int byte, size_t bytes, cudaStream_t) {
  return std::printf("set %zu to %d\n", bytes, byte), cudaSuccess;
}
cudaError_t cudaFuncGetAttributes(cudaFuncAttributes*, const void*) { return cudaSuccess; }
cudaError_t cudaDeviceGetAttribute(int*, cudaDeviceAttr, int) { return cudaSuccess; }
cudaError_t cudaKernelSetAttributeForDevice(cudaKernel_t, cudaFuncAttribute, int, int) { return cudaSuccess; }
cudaError_t cudaEventCreateWithFlags(cudaEvent_t*, unsigned) { return cudaSuccess; }
cudaError_t cudaEventRecord(cudaEvent_t, cudaStream_t) { return cudaSuccess; }
cudaError_t cudaStreamIsCapturing(cudaStream_t, cudaStreamCaptureStatus*) { return cudaSuccess; }
cudaError_t cudaStreamWaitEvent(cudaStream_t, cudaEvent_t, unsigned) { return cudaSuccess; }
cudaError_t cudaGetDriverEntryPointByVersion(const char*, void**, unsigned, unsigned long long,
                                             cudaDriverEntryPointQueryResult*) {
  return cudaErrorNotSupported;
}
}
