#ifdef __CUDACC__
#include <cuda_fp16.h>
#endif

#include "transpose.cuh"

using transpose::Transpose;

#ifdef __CUDACC__
WARPSWEEP_PLUGIN(Transpose<float>, Transpose<double>, Transpose<__half>, Transpose<uint8_t>)
#else
WARPSWEEP_PLUGIN(Transpose<float>, Transpose<double>, Transpose<uint8_t>)
#endif
