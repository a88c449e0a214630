// memory.access: what the pattern of a warp's addresses costs.
#pragma once

#include <cub/device/device_transform.cuh>
#include <warpsweep/plugin.cuh>

#include "access_kernels.cuh"
#include "access_tuned.cuh"

namespace memory {

template <class T>
struct Access {
  size_t n = 1 << 24;
  size_t offset = 1;
  ws::Buffer<T> a, b, sum;

  static void describe(ws::Schema<Access>& s) {
    using Self = Access;
    s.name("memory.access", "adds two vectors, with different patterns of access").dtype(T{});
    s.param("n", &Self::n, "vector length").min(1);
    const auto offset = s.knob("offset", &Self::offset, "elements between a thread's index and its element");

    s.variant("sequential", &Self::run<add_sequential<T>>, "a thread takes the element of its index").covers();
    s.variant("permuted", &Self::run<add_permuted<T>>, "it takes its neighbour's").covers(&Self::over_pairs);
    s.variant("offset", &Self::run_offset, "it takes a later one").covers().knob(offset);
    s.variant("strided", &Self::run<add_strided<T>>, "neighbours are a grid apart").covers();
    s.variant("broadcast", &Self::run<add_broadcast<T>>, "all take a[0]")
        .covers()
        .yardstick()
        .prepare(&Self::expect_broadcast);
    s.variant("broadcast_constant", &Self::run_constant, "a[0] from constant memory")
        .covers()
        .yardstick()
        .prepare(&Self::upload_constant);
    s.variant("broadcast_argument", &Self::run_argument, "a[0] as a kernel argument")
        .covers()
        .yardstick()
        .prepare(&Self::expect_broadcast);
    s.variant("grid_stride", &Self::run<add_grid_stride<T>>, "a loop, so that any grid will do");
    s.variant("tuned", &Self::run_tuned, "16 bytes a thread, fetched by bulk copies").own_shape();
    s.variant("cub", &Self::run_cub, "CUB's device transform").own_shape();
  }

  void setup(ws::Setup& s) {
    a = s.input("a", s.random<T>(n));
    b = s.input("b", s.random<T>(n));
    sum = s.output<T>("sum", n);
    s.work({.items = n, .bytes = 3 * n * sizeof(T), .flops = n});
    const auto added = [&](size_t i) { return a.initial[i] + b.initial[i]; };
    s.expect(sum, added, ws::exactly);
  }
  void expect_broadcast(ws::Setup& s) {
    s.work({.items = n, .bytes = 2 * n * sizeof(T), .flops = n});
    const auto added = [&, addend = a.initial[0]](size_t i) { return addend + b.initial[i]; };
    s.expect(sum, added, ws::exactly);
  }
  void upload_constant(ws::Setup& s) {
    const T addend = a.initial[0];
    ws::cuda(cudaMemcpyToSymbol(constant_addend<T>, &addend, sizeof addend));
    expect_broadcast(s);
  }

  // The last element of an odd count belongs to the thread after it.
  [[nodiscard]] ws::Shape over_pairs(dim3 block) const { return {ws::blocks_for(n + n % 2, ws::threads_in(block))}; }

  template <auto Kernel>
  void run(ws::Launch& launch) {
    launch(Kernel, a.data(), b.data(), sum.data(), n);
  }
  void run_offset(ws::Launch& launch) { launch(add_offset<T>, a.data(), b.data(), sum.data(), n, offset % n); }
  void run_constant(ws::Launch& launch) { launch(add_constant<T>, b.data(), sum.data(), n); }
  void run_argument(ws::Launch& launch) { launch(add_argument<T>, a.initial[0], b.data(), sum.data(), n); }
  void run_tuned(ws::Launch& launch) {
    constexpr unsigned block = 384;
    launch.with(ws::blocks_for(n, size_t{block} * ws::Packs<T>::size), block)(add_tuned<T, block>, a.data(), b.data(),
                                                                              sum.data(), n);
  }

  void run_cub(ws::Launch& launch) {
    const auto inputs = ::cuda::std::make_tuple(a.data(), b.data());
    ws::cuda(cub::DeviceTransform::Transform(inputs, sum.data(), int64_t(n), ::cuda::std::plus<T>{}, launch.stream));
  }
};

}  // namespace memory
