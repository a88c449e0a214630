// Batch normalisation: each column of a matrix gets a mean of 0 and a variance of 1, and is then scaled and shifted.
// The file is written as an application would have it: a struct of arguments, a launcher, and a plain version to test
// by.
#include <cmath>

struct BatchNorm {
  const float* x;  // rows x columns, stored by rows.
  const float *scale, *shift;
  float* y;
  float* sums;  // Two for each column: of the elements, and of their squared distances from the mean.
  int rows, columns;
  float epsilon;
};

// A thread adds up a stretch of one column.
template <bool OfSquares>
__global__ void add_columns(BatchNorm norm, int stretch) {
  const int column = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  if (column >= norm.columns) return;
  const int first = static_cast<int>(blockIdx.y) * stretch;
  const float mean = OfSquares ? norm.sums[column] / static_cast<float>(norm.rows) : 0;
  float sum = 0;
  for (int row = first; row < min(first + stretch, norm.rows); ++row) {
    const float distance = norm.x[size_t(row) * norm.columns + column] - mean;
    sum += OfSquares ? distance * distance : distance;
  }
  atomicAdd(&norm.sums[OfSquares ? norm.columns + column : column], sum);
}

__global__ void normalise(BatchNorm norm, int stretch) {
  const int column = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  if (column >= norm.columns) return;
  const int first = static_cast<int>(blockIdx.y) * stretch;
  const auto count = static_cast<float>(norm.rows);
  const float mean = norm.sums[column] / count;
  const float factor = norm.scale[column] * rsqrtf(norm.sums[norm.columns + column] / count + norm.epsilon);
  const float shift = norm.shift[column];
  for (int row = first; row < min(first + stretch, norm.rows); ++row) {
    const size_t at = size_t(row) * norm.columns + column;
    norm.y[at] = (norm.x[at] - mean) * factor + shift;
  }
}

void batch_norm(const BatchNorm& norm, int threads, int stretch, cudaStream_t stream) {
  const dim3 grid((norm.columns + threads - 1) / threads, (norm.rows + stretch - 1) / stretch);
  cudaMemsetAsync(norm.sums, 0, 2 * sizeof(float) * norm.columns, stream);
  add_columns<false><<<grid, threads, 0, stream>>>(norm, stretch);
  add_columns<true><<<grid, threads, 0, stream>>>(norm, stretch);
  normalise<<<grid, threads, 0, stream>>>(norm, stretch);
}

void batch_norm_cpu(const BatchNorm& norm) {
  for (int column = 0; column < norm.columns; ++column) {
    const auto at = [&](int row) { return size_t(row) * norm.columns + column; };
    double sum = 0, squares = 0;
    for (int row = 0; row < norm.rows; ++row) sum += norm.x[at(row)];
    const double mean = sum / norm.rows;
    for (int row = 0; row < norm.rows; ++row) squares += (norm.x[at(row)] - mean) * (norm.x[at(row)] - mean);
    const double factor = norm.scale[column] / std::sqrt(squares / norm.rows + norm.epsilon);
    for (int row = 0; row < norm.rows; ++row)
      norm.y[at(row)] = static_cast<float>((norm.x[at(row)] - mean) * factor + norm.shift[column]);
  }
}
