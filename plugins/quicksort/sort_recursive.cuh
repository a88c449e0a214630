#pragma once

#include <warpsweep/plugin.cuh>

namespace quicksort {

// Launches one block, which launches the rest. `spare` is as long as `out`.
template <class T>
void sort_recursively(const ws::Launch& launch, const T* in, T* out, T* spare, unsigned n);

}  // namespace quicksort
