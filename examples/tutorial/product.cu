// c = a b, for square matrices. docs/tutorial.md finds the bug in this file, and then tunes it.
#define TILE_ROWS 32
#define TILE_COLS 32
#define DEPTH 8
#define THREAD_ROWS 2
#define THREAD_COLS 2

__global__ void product_plain(const float* a, const float* b, float* c, int n) {
  const int row = int(blockIdx.y * blockDim.y + threadIdx.y), col = int(blockIdx.x * blockDim.x + threadIdx.x);
  float sum = 0;
  for (int k = 0; k < n; ++k) sum += a[row * n + k] * b[k * n + col];
  c[row * n + col] = sum;
}

// A block makes a tile of c, and a thread THREAD_ROWS x THREAD_COLS of that. n must be a multiple of the tile's sides.
__global__ void product(const float* a, const float* b, float* c, int n) {
  __shared__ float a_tile[DEPTH][TILE_ROWS];
  __shared__ float b_tile[DEPTH][TILE_COLS];
  const int threads = (TILE_ROWS / THREAD_ROWS) * (TILE_COLS / THREAD_COLS);
  const int thread = int(threadIdx.y * blockDim.x + threadIdx.x);
  const int top = int(blockIdx.y) * TILE_ROWS, left = int(blockIdx.x) * TILE_COLS;
  const int row = int(threadIdx.y) * THREAD_ROWS, col = int(threadIdx.x) * THREAD_COLS;
  float sums[THREAD_ROWS][THREAD_COLS] = {};

  for (int start = 0; start < n; start += DEPTH) {
    for (int i = thread; i < TILE_ROWS * DEPTH; i += threads)
      a_tile[i % DEPTH][i / DEPTH] = a[(top + i / DEPTH) * n + start + i % DEPTH];
    for (int i = thread; i < DEPTH * TILE_COLS; i += threads)
      b_tile[i / TILE_COLS][i % TILE_COLS] = b[(start + i / TILE_COLS) * n + left + i % TILE_COLS];
    __syncthreads();
    for (int k = 0; k < DEPTH; ++k)
      for (int y = 0; y < THREAD_ROWS; ++y)
        for (int x = 0; x < THREAD_COLS; ++x) sums[y][x] += a_tile[k][row + y] * b_tile[k][col + x];
  }
  for (int y = 0; y < THREAD_ROWS; ++y)
    for (int x = 0; x < THREAD_COLS; ++x) c[(top + row + y) * n + left + col + x] = sums[y][x];
}
