// Quicksort, and the two steps that a parallel partition is made of.
#include "scan.cuh"
#include "select.cuh"
#include "sort.cuh"
#include "sort_pairs.cuh"

WARPSWEEP_PLUGIN(quicksort::Scan, quicksort::Select, quicksort::Sort<uint32_t>, quicksort::Sort<uint64_t>,
                 quicksort::Sort<float>, quicksort::SortPairs)
