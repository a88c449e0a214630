#include "gpu/profiler/listening.hpp"

#include <cudaTypedefs.h>
#include <cupti.h>

#include <mutex>

#include "gpu/driver_calls.hpp"
#include "gpu/handles.hpp"
#include "gpu/profiler/callbacks.hpp"
#include "gpu/profiler/cupti.hpp"

namespace warpsweep::cuda {
namespace {

CUfunction function_of(CUfunction handle) {
  static const auto attribute = driver_function<PFN_cuFuncGetAttribute_v2020>("cuFuncGetAttribute");
  static const auto of_kernel = driver_function<PFN_cuKernelGetFunction_v12000>("cuKernelGetFunction");
  CUfunction function = handle;
  if (int unused = 0; attribute(&unused, CU_FUNC_ATTRIBUTE_NUM_REGS, handle) != CUDA_SUCCESS)
    of_kernel(&function, reinterpret_cast<CUkernel>(handle));
  return function;
}

// `shape` has the launch's grid, block, shared memory and stream, which are named alike in each of the driver's calls.
template <class Parameters, class Shape>
DriverLaunch launch_from(const CUpti_CallbackData& call, Parameters& parameters, const Shape& shape) {
  static const auto capture_status = driver_function<PFN_cuStreamIsCapturing_v10000>("cuStreamIsCapturing");
  CUstream stream = shape.hStream;
  // NOLINTBEGIN(performance-no-int-to-ptr): CUDA's own constants.
  if (stream == nullptr && std::string_view(call.functionName).ends_with("_ptsz")) stream = CU_STREAM_PER_THREAD;
  if (stream == CU_STREAM_LEGACY) stream = nullptr;
  // NOLINTEND(performance-no-int-to-ptr)
  CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
  capture_status(stream, &status);
  return {parameters.f,
          parameters.kernelParams,
          function_of(parameters.f),
          call.symbolName != nullptr ? call.symbolName : "",
          {shape.gridDimX, shape.gridDimY, shape.gridDimZ},
          {shape.blockDimX, shape.blockDimY, shape.blockDimZ},
          shape.sharedMemBytes,
          stream,
          status != CU_STREAM_CAPTURE_STATUS_NONE};
}

// Empty for any other call. A call for the per-thread default stream has the same parameters as its plain twin.
std::optional<DriverLaunch> launch_in(const CUpti_CallbackData& call, std::string_view name) {
  void* parameters = const_cast<void*>(call.functionParams);
  if (name == "cuLaunchKernel") {
    auto& plain = *static_cast<cuLaunchKernel_params*>(parameters);
    return launch_from(call, plain, plain);
  }
  if (name == "cuLaunchCooperativeKernel") {
    auto& cooperative = *static_cast<cuLaunchCooperativeKernel_params*>(parameters);
    return launch_from(call, cooperative, cooperative);
  }
  auto* extended = static_cast<cuLaunchKernelEx_params*>(parameters);
  if (name != "cuLaunchKernelEx" || extended->config == nullptr) return {};
  return launch_from(call, *extended, *extended->config);
}

void tell(DriverListener& listener, const CUpti_CallbackData& call) {
  const std::string_view whole_name = call.functionName;
  const std::string_view name = whole_name.substr(0, whole_name.find('_'));
  std::optional<DriverLaunch> launch = launch_in(call, name);
  if (call.callbackSite == CUPTI_API_ENTER) return launch ? listener.before(*launch) : listener.other_call(name);
  if (launch) listener.after(*launch, *static_cast<const CUresult*>(call.functionReturnValue));
}

}  // namespace

void listen_during(DriverListener& listener, const Action& action) {
  std::mutex one_call;
  std::exception_ptr thrown, thrown_by_action;
  const auto on_call = [&](CUpti_CallbackId /*event*/, const void* data) {
    thread_local bool is_in_listener = false;
    if (std::exchange(is_in_listener, true)) return;
    const Undo left([] { is_in_listener = false; });
    const std::scoped_lock lock(one_call);
    try {
      tell(listener, *static_cast<const CUpti_CallbackData*>(data));
    } catch (...) {
      if (!thrown) thrown = std::current_exception();
    }
  };
  try {
    listen_to(CUPTI_CB_DOMAIN_DRIVER_API, on_call);
  } catch (const CountersRefused& refusal) {
    throw CannotWatch(refusal.what());
  }
  try {
    action();
  } catch (...) {
    thrown_by_action = std::current_exception();
  }
  quietly([] { listen_to(CUPTI_CB_DOMAIN_DRIVER_API, {}); });
  if (thrown || thrown_by_action) std::rethrow_exception(thrown ? thrown : thrown_by_action);
}

}  // namespace warpsweep::cuda
