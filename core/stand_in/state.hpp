// What the parts of the stand-in for CUDA's runtime share. A plugin's build for the emulator is linked with the
// stand-in, which passes each call on to the runner's emulator, where work is done as it is issued. The stand-in is
// built once, and serves plugins from any toolkit, so it relies on no layout that differs between toolkits.
#pragma once

#include <cuda_runtime_api.h>
#include <warpsweep/emulator_abi.h>

#include <mutex>

#include "device/sm_limits.hpp"

namespace ws::runtime {

// Null until the runner creates a problem.
inline const ws_emulator* emulator = nullptr;
inline ws_device device{};
inline uint32_t compute_capability = 0;  // The highest that the plugin's PTX targets.
inline std::recursive_mutex one_call;
inline thread_local cudaError_t last_error = cudaSuccess;

inline cudaError_t fail(cudaError_t error) { return last_error = error; }

// Runs a call that needs the emulator, under a lock, since the emulator serves one call at a time.
template <class Body>
cudaError_t with_emulator(const Body& body) {
  const std::lock_guard lock(one_call);
  const cudaError_t error = emulator != nullptr ? body() : cudaErrorInitializationError;
  return error == cudaSuccess ? error : fail(error);
}

// Skips the case: the emulator cannot run `what`.
inline cudaError_t refuse(const char* what) {
  return with_emulator([&] {
    emulator->refuse(emulator->self, what);
    return cudaErrorNotSupported;
  });
}

// The handles of the default stream all become null, which also stands for the host.
inline const void* handle_of(cudaStream_t stream) {
  return stream == cudaStreamLegacy || stream == cudaStreamPerThread ? nullptr : stream;
}

inline cudaError_t order(const void* earlier, const void* later) {
  return with_emulator([&] {
    emulator->order(emulator->self, earlier, later);
    return cudaSuccess;
  });
}

// The address of a __device__ or __constant__ variable, given the address of its twin on the host. Null if unknown.
char* find_variable(const void* symbol, size_t* bytes);

}  // namespace ws::runtime
