#include "gpu/profiler/listening.hpp"

#include <cudaTypedefs.h>
#include <cupti.h>

#include <mutex>

#include "gpu/profiler/callbacks.hpp"
#include "gpu/profiler/cupti.hpp"
#include "gpu/profiler/launch_calls.hpp"

namespace warpsweep::cuda {
namespace {

void tell(DriverListener& listener, const CUpti_CallbackData& call) {
  std::optional<DriverLaunch> launch = launch_in(call);
  if (launch) launch->function = function_of(launch->handle);
  if (call.callbackSite == CUPTI_API_ENTER)
    return launch ? listener.before(*launch) : listener.other_call(name_of(call));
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
