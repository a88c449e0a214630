// A stream whose kernels start as quickly in this process as in any other.
//
// The driver makes streams in batches of 16. All of a batch take one of two times to go from one kernel to the next,
// 0.17 µs apart on an H100, and which it is seems to be chance. So two processes would disagree by that much for each
// kernel of a launch. Among ten batches there is nearly always a quick one.
#pragma once

#include "device/cuda/handles.hpp"

namespace warpsweep::cuda {

OwnedStream make_quickest_stream();

}  // namespace warpsweep::cuda
