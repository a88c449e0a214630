// Right kernels in today's idioms: CUB, cooperative groups, asynchronous copies and tensor cores.
#include <cub/device/device_scan.cuh>

#include "products.cuh"
#include "scans.cuh"
#include "tensor_products.cuh"

namespace products {

struct Modern : Problem {
  static void describe(ws::Schema<Modern>& s) {
    using namespace nvcuda::wmma;
    s.name("modern.product");
    const auto add = [&](const char* name, void (*kernel)(const float*, const float*, float*), unsigned rows,
                         unsigned columns, unsigned threads = 32) {
      s.variant(name, [=](Modern& own, ws::Launch& launch) {
         launch.with({side / columns, side / rows}, threads)(kernel, own.a.data(), own.b.data(), own.c.data());
       }).own_shape();
    };
    s.variant("tiled", [](Modern& own, ws::Launch& launch) { own.run_tiled(launch); }).own_shape();
    s.variant("register_tiled", [](Modern& own, ws::Launch& launch) { own.run_register_tiled(launch); }).own_shape();
    add("half2", in_half_pairs, 1, side);
    add("cp_async", pipelined, 1, side);
    add("bulk_copy", after_bulk_copy, 1, side, side);
    add("mma", with_mma, 16, 8);
    add("mma_fp8", with_fp8_mma, 16, 8);
    add("wmma", with_wmma<16, 16, 16, __half, float, col_major>, 16, 16);
    add("wmma_tall", with_wmma<32, 8, 16, __half, __half, row_major>, 32, 8);
    add("wmma_bf16", with_wmma<8, 32, 16, __nv_bfloat16, float, row_major>, 8, 32);
    add("wmma_tf32", with_wmma<16, 16, 8, float, float, col_major, precision::tf32>, 16, 16);
    add("wmma_s8", with_wmma<16, 16, 16, signed char, int, col_major>, 16, 16);
    add("wmma_f64", with_wmma<8, 8, 4, double, double, col_major>, 8, 8);
  }
};

}  // namespace products

namespace scans {

constexpr unsigned blocks = 12;
constexpr unsigned count = blocks * segment;

struct Problem {
  ws::Buffer<int> in, out;

  void expect_scans_of(ws::Setup& s, unsigned length) {
    std::vector<int> sums = s.random<int>(count, -99, 99).to_vector();
    in = s.input("in", sums);
    for (unsigned i = 0; i < count; ++i) sums[i] += i % length > 0 ? sums[i - 1] : 0;
    s.expect(out = s.output<int>("out", count), sums);
  }
};

struct Segments : Problem {
  static void describe(ws::Schema<Segments>& s) {
    s.name("modern.segments");
    const auto add = [&](const char* name, void (*kernel)(const int*, int*), unsigned threads = segment) {
      s.variant(name, [=](Segments& own, ws::Launch& launch) {
         launch.with(blocks, threads)(kernel, own.in.data(), own.out.data());
       }).own_shape();
    };
    add("cub_block", with_cub);
    add("tiles", with_tiles);
    add("memcpy_async", after_async_copy);
    add("relay", by_relay);
    add("producer", with_producer, segment + 32);
    add("calls", by_calls);
  }
  void setup(ws::Setup& s) { expect_scans_of(s, segment); }
};

struct Whole : Problem {
  ws::Buffer<int> scratch;

  static void describe(ws::Schema<Whole>& s) {
    s.name("modern.scan");
    s.variant("grid_barrier", &Whole::run_with_grid_barrier).own_shape();
    s.variant("last_block", &Whole::run_with_last_block).own_shape();
    s.variant("two_streams", &Whole::run_on_two_streams).own_shape();
    s.library("cub", &Whole::call_cub);
  }
  void setup(ws::Setup& s) {
    expect_scans_of(s, count);
    scratch = s.scratch<int>(count);
  }
  void run_with_grid_barrier(ws::Launch& launch) const {
    launch.with(blocks, segment).cooperative()(with_grid_barrier, in.data(), out.data(), scratch.data());
  }
  void run_with_last_block(ws::Launch& launch) const {
    launch.zero(scratch);
    with_last_block<<<blocks, segment, 0, launch.stream>>>(in.data(), out.data(), scratch.data());
  }
  void run_on_two_streams(ws::Launch& launch) const {
    const ws::Launch side = launch.side(0).with(blocks, segment);
    side(with_cub, in.data(), scratch.data());
    launch.zero(out);
    launch.after(side);
    launch.with(blocks, segment)(add_earlier_segments, scratch.data(), out.data());
  }
  cudaError_t call_cub(void* workspace, size_t& bytes, cudaStream_t stream) const {
    return cub::DeviceScan::InclusiveSum(workspace, bytes, in.data(), out.data(), count, stream);
  }
};

}  // namespace scans

WARPSWEEP_PLUGIN(products::Modern, scans::Segments, scans::Whole)
