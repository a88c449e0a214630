// The one definition of "near enough", for the host and the GPU.
#pragma once

#include <cmath>

namespace warpsweep {

// NaN passes nothing, and an infinity only itself.
template <class Real>
#ifdef __CUDACC__
__host__ __device__
#endif
    bool
    within_tolerance(Real actual, Real expected, Real absolute, Real relative) {
  return actual == expected ||
         (std::isfinite(expected) && std::abs(actual - expected) <= absolute + relative * std::abs(expected));
}

}  // namespace warpsweep
