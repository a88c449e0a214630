// Keeping the time from one kernel to the next the same in every process. The figures are an H100's.
#pragma once

#include "gpu/streams.hpp"

namespace warpsweep::cuda {

// The driver makes streams in batches of 16. All of a batch take the same time for each kernel, but batches differ by
// up to 0.25 µs, as if by chance. Among ten batches there is nearly always a quick one.
OwnedStream make_quickest_stream();

// For a small kernel in a graph. No batch is quicker at that, but it grows by 0.2 to 0.4 µs, for good, once the process
// has launched kernels on a second stream. Choosing a stream does so, and the driver may by itself.
double seconds_per_graph_node(Streams& streams);

}  // namespace warpsweep::cuda
