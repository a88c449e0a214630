#include "gpu/profiler/launch_calls.hpp"

#include <span>

#include "gpu/driver.hpp"

namespace warpsweep::cuda {
namespace {

// `shape` has the launch's grid, block, shared memory and stream, which are named alike in each of the driver's calls.
template <class Parameters, class Shape>
DriverLaunch launch_from(const CUpti_CallbackData& call, Parameters& parameters, const Shape& shape) {
  const auto capture_status = WARPSWEEP_DRIVER(cuStreamIsCapturing, 10000);
  CUstream stream = shape.hStream;
  // NOLINTBEGIN(performance-no-int-to-ptr): CUDA's own constants.
  if (stream == nullptr && std::string_view(call.functionName).ends_with("_ptsz")) stream = CU_STREAM_PER_THREAD;
  if (stream == CU_STREAM_LEGACY) stream = nullptr;
  // NOLINTEND(performance-no-int-to-ptr)
  CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
  capture_status(stream, &status);
  return {parameters.f,
          parameters.kernelParams,
          nullptr,
          call.symbolName != nullptr ? call.symbolName : "",
          {shape.gridDimX, shape.gridDimY, shape.gridDimZ},
          {shape.blockDimX, shape.blockDimY, shape.blockDimZ},
          shape.sharedMemBytes,
          stream,
          status != CU_STREAM_CAPTURE_STATUS_NONE};
}

}  // namespace

std::string_view name_of(const CUpti_CallbackData& call) {
  const std::string_view whole = call.functionName;
  return whole.substr(0, whole.find('_'));
}

// A call for the per-thread default stream has the same parameters as its plain twin.
std::optional<DriverLaunch> launch_in(const CUpti_CallbackData& call) {
  void* parameters = const_cast<void*>(call.functionParams);
  const std::string_view name = name_of(call);
  if (name == "cuLaunchKernel") {
    auto& plain = *static_cast<cuLaunchKernel_params*>(parameters);
    DriverLaunch launch = launch_from(call, plain, plain);
    launch.extra = plain.extra;
    return launch;
  }
  if (name == "cuLaunchCooperativeKernel") {
    auto& cooperative = *static_cast<cuLaunchCooperativeKernel_params*>(parameters);
    DriverLaunch launch = launch_from(call, cooperative, cooperative);
    launch.is_cooperative = true;
    return launch;
  }
  auto* extended = static_cast<cuLaunchKernelEx_params*>(parameters);
  if (name != "cuLaunchKernelEx" || extended->config == nullptr) return {};
  DriverLaunch launch = launch_from(call, *extended, *extended->config);
  launch.extra = extended->extra;
  for (const auto& [id, padding, value] : std::span(extended->config->attrs, extended->config->numAttrs)) {
    if (id == CU_LAUNCH_ATTRIBUTE_COOPERATIVE) launch.is_cooperative = value.cooperative != 0;
    if (id == CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION)
      launch.cluster = {value.clusterDim.x, value.clusterDim.y, value.clusterDim.z};
  }
  return launch;
}

CUfunction function_of(CUfunction handle) {
  const auto attribute = WARPSWEEP_DRIVER(cuFuncGetAttribute, 2020);
  const auto of_kernel = WARPSWEEP_DRIVER(cuKernelGetFunction, 12000);
  CUfunction function = handle;
  if (int unused = 0; attribute(&unused, CU_FUNC_ATTRIBUTE_NUM_REGS, handle) != CUDA_SUCCESS)
    of_kernel(&function, reinterpret_cast<CUkernel>(handle));
  return function;
}

}  // namespace warpsweep::cuda
