// Keeping the time from one kernel to the next the same in every process. The figures are an H100's.
#pragma once

#include "gpu/streams.hpp"

namespace warpsweep::cuda {

// Returns a stream from the quickest of ten batches. The driver makes streams in batches of 16. All the streams of a
// batch take the same time for each kernel, but batches differ by up to 0.25 µs, as if by chance. Among ten batches
// there is nearly always a quick one.
OwnedStream make_quickest_stream();

// Times a small kernel in a graph. This time is the same in every batch, but grows by 0.2 to 0.4 µs, for good, once the
// process has launched kernels on a second stream. make_quickest_stream does that, and so may the driver by itself.
double seconds_per_graph_node(Streams& streams);

}  // namespace warpsweep::cuda
