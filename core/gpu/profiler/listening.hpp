// Seeing the calls that any code makes to CUDA's driver, whichever runtime or library they come through.
#pragma once

#include "device/device.hpp"

namespace warpsweep::cuda {

class DriverListener;

// Calls `action` while `listener` hears of its calls. What the listener throws is thrown once the action has ended, in
// place of the action's own exception. Throws CannotWatch, before the action, if CUPTI cannot be used.
void listen_during(DriverListener& listener, const Action& action);

}  // namespace warpsweep::cuda
