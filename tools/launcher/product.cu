// c = a b, for square matrices.

__global__ void product_plain(const float* a, const float* b, float* c, int n) {
  const int row = int(blockIdx.y * blockDim.y + threadIdx.y), col = int(blockIdx.x * blockDim.x + threadIdx.x);
  if (row >= n || col >= n) return;
  float sum = 0;
  for (int k = 0; k < n; ++k) sum += a[row * n + k] * b[k * n + col];
  c[row * n + col] = sum;
}

// A block makes Tile x Tile of c, and a thread Each x Each of that. n must be a multiple of Tile.
template <int Tile, int Each>
__global__ void product(const float* a, const float* b, float* c, int n) {
  constexpr int depth = 16, side = Tile / Each;
  __shared__ float a_tile[depth][Tile + 4], b_tile[depth][Tile];
  const int x = int(threadIdx.x), y = int(threadIdx.y), top = int(blockIdx.y) * Tile, left = int(blockIdx.x) * Tile;
  float sums[Each][Each] = {};
  for (int start = 0; start < n; start += depth) {
    for (int i = y * side + x; i < Tile * depth; i += side * side) {
      a_tile[i % depth][i / depth] = a[(top + i / depth) * n + start + i % depth];
      b_tile[i / Tile][i % Tile] = b[(start + i / Tile) * n + left + i % Tile];
    }
    __syncthreads();
    for (int k = 0; k < depth; ++k)
      for (int i = 0; i < Each; ++i)
        for (int j = 0; j < Each; ++j) sums[i][j] += a_tile[k][y * Each + i] * b_tile[k][j * side + x];
    __syncthreads();
  }
  for (int i = 0; i < Each; ++i)
    for (int j = 0; j < Each; ++j) c[(top + y * Each + i) * n + left + j * side + x] = sums[i][j];
}
