// CUPTI's callbacks. A process may have only one subscriber, which all listeners share.
#pragma once

#include <cupti_callbacks.h>

#include <functional>
#include <optional>

namespace warpsweep::cuda {

// Called on the thread that makes the CUDA call. It must not throw.
using CallbackListener = std::function<void(CUpti_CallbackId event, const void* data)>;

// Gives the domain's events, or its `only` event, to `listener`, or with an empty listener, to no one. Throws
// CountersRefused.
void listen_to(CUpti_CallbackDomain domain, CallbackListener listener, std::optional<CUpti_CallbackId> only = {});

}  // namespace warpsweep::cuda
