#include "transpose.cuh"

WARPSWEEP_PLUGIN(transpose::Transpose<float>, transpose::Transpose<double>)
