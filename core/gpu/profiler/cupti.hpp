// Calls to CUPTI, whose library is opened when first needed. A call that fails throws CountersRefused.
#pragma once

#include <cuda.h>
#include <cupti_result.h>

#include "device/device.hpp"

namespace warpsweep::cuda {

void* find_in_cupti(const char* function);
// The same for a function of the profiler, whose further libraries take a tenth of a second to load.
void* find_in_profiler(const char* function);
void check_cupti(const char* function, CUptiResult result);

// Returns the name of the GPU's chip.
const char* start_cupti(int ordinal);
CUcontext current_context();

template <class Parameters>
Parameters call_cupti(const char* function, Parameters parameters) {
  check_cupti(function, reinterpret_cast<CUptiResult (*)(Parameters*)>(find_in_profiler(function))(&parameters));
  return parameters;
}

// The profiler's functions take one struct, which starts with its own size and also receives the results.
#define WARPSWEEP_CUPTI(function, Parameters, ...) \
  call_cupti(#function, Parameters{.structSize = Parameters##_STRUCT_SIZE, __VA_ARGS__})

// Calls a CUPTI function that takes plain arguments.
#define WARPSWEEP_PLAIN_CUPTI(function, ...) \
  reinterpret_cast<decltype(&(function))>(find_in_cupti(#function))(__VA_ARGS__)

// Runs `body` and ignores a refusal, for callers such as destructors that have nobody to tell.
template <class Body>
void quietly(const Body& body) noexcept {
  try {
    body();
  } catch (const CountersRefused&) {
  }
}

}  // namespace warpsweep::cuda
