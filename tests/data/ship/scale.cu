// y = 2 x, in several ways.

// A block does a whole tile, so n must be a multiple of the tile.
template <int Tile>
__global__ void by_tiles(const float* x, float* y) {
  for (unsigned i = threadIdx.x; i < Tile; i += blockDim.x) y[blockIdx.x * Tile + i] = 2 * x[blockIdx.x * Tile + i];
}

__global__ void by_threads(const float* x, float* y, int n) {
  const int i = int(blockIdx.x * blockDim.x + threadIdx.x);
  if (i < n) y[i] = 2 * x[i];
}

void scale_by_library(const float* x, float* y, int n) { by_threads<<<(n + 63) / 64, 64>>>(x, y, n); }
