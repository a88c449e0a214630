// Kernels often include this. All that the emulator offers is in one header.
#pragma once

#include "cuda_runtime.h"
