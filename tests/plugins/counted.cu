// Makes the launch of one `row` of tests/data/h100_counters.csv.
#include <warpsweep/plugin.cuh>

#include "counted_kernels.cuh"

namespace counted {

struct Counted {
  size_t row = 0;
  ws::Buffer<float> first, second, result;

  static void describe(ws::Schema<Counted>& s) {
    s.name("counted").param("row", &Counted::row);
    s.variant("launch", &Counted::run).own_shape();
  }
  void setup(ws::Setup& s) {
    constexpr size_t count = 1 << 16;
    first = s.input(std::vector<float>(count));
    second = s.input(std::vector<float>(count));
    result = s.output<float>(count);
    s.unverified("only the counters matter");
  }
  void run(ws::Launch& launch) const {
    size_t next_row = 0;
    const auto offer = [&](ws::Grid grid, dim3 block, auto kernel, auto... arguments) {
      if (next_row++ == row) launch.with(grid, block, 1024)(kernel, arguments...);
    };
    float* a = first.data();
    float* b = second.data();
    float* out = result.data();
    const auto as_float4 = [](float* data) { return reinterpret_cast<float4*>(data); };

    for (auto kernel : {add<sequential>, add<permuted>, add<offset>, add<strided>, add<broadcast>})
      offer(128, 32, kernel, a, b, out);
    offer(8, 128, add_vector4, as_float4(a), as_float4(b), as_float4(out), 5000);
    for (const int side : {256, 250}) {
      for (auto kernel : {move_matrix<false, false>, move_matrix<false, true>, move_matrix<true, false>})
        offer({8, 8}, {32, 32}, kernel, a, out, side);
      for (auto kernel : {transpose_tiled<0>, transpose_tiled<1>}) offer({8, 8}, {32, 8}, kernel, a, out, side);
    }
    for (const int stride : {0, 1, 2, 3, 4, 8, 16, 32, 33}) offer(1, 32, bank_stride<float>, out, stride);
    for (const int stride : {0, 1, 2, 16}) offer(1, 32, bank_stride<double>, reinterpret_cast<double*>(out), stride);
    for (auto kernel : {block_sum<divergent>, block_sum<interleaved>, block_sum<halving>})
      offer(16, 256, kernel, a, out);
    offer(4, 256, shuffle_sum, a, out, 10000);
    offer(1, 64, ragged_loop, a, out);
  }
};

}  // namespace counted

WARPSWEEP_PLUGIN(counted::Counted)
