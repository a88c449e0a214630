#include <cuda_fp16.h>

#include "transpose.cuh"

using transpose::Transpose;

WARPSWEEP_PLUGIN(Transpose<float>, Transpose<double>, Transpose<__half>, Transpose<uint8_t>)
