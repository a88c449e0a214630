// What a variant launches its kernels and copies with.
#pragma once

#include <cuda_runtime.h>

#include <algorithm>
#include <limits>
#include <string>
#include <type_traits>
#include <vector>

#include "buffer.cuh"
#include "errors.cuh"
#include "groups.cuh"
#include "labels.cuh"
#include "threads.cuh"

namespace ws {

// A shape and a stream. Good only during the call that it is passed to.
class Launch {
 public:
  explicit Launch(const ws_launch& runner)
      : grid(runner.grid[0], runner.grid[1], runner.grid[2]),
        block(runner.block[0], runner.block[1], runner.block[2]),
        shared_bytes(runner.shared_bytes),
        stream(runner.stream),
        runner_(&runner) {}

  dim3 grid, block;
  size_t shared_bytes;
  cudaStream_t stream;

  [[nodiscard]] const ws_device& device() const { return *runner_->device; }

  template <class... Parameters>
  void operator()(void (*kernel)(Parameters...), std::type_identity_t<Parameters>... arguments) const {
    announce(kernel);
    cudaLaunchConfig_t config = plain_config();
    detail::Grouping grouping = grouping_;
    grouping.starts_early = grouping.starts_early && detail::can_wait_for_last_kernel(kernel);
    const detail::GroupAttributes attributes(grouping, config);
    mark(detail::kernel_label, reinterpret_cast<const void*>(kernel));
    cuda(cudaLaunchKernelEx(&config, kernel, arguments...));
    mark_end();
  }

  // Says what is wrong with a call that the one above cannot take.
  template <class... Parameters, class... Arguments>
  requires(!std::is_invocable_v<void(Parameters...), Arguments...>) void operator()(void (*)(Parameters...),
                                                                                    Arguments&&...) const {
    constexpr bool counts_agree = sizeof...(Parameters) == sizeof...(Arguments);
    static_assert(counts_agree,
                  "launch(kernel, ...) takes one argument for each parameter of the kernel, and no shape");
    static_assert(!counts_agree, "an argument does not suit the kernel's parameter; pass a buffer as buffer.data()");
  }

  // The same stream with a shape of the variant's own.
  [[nodiscard]] Launch with(Grid new_grid, dim3 new_block, size_t new_shared_bytes = 0) const {
    const uint64_t longest = std::max({new_grid.x, new_grid.y, new_grid.z});
    if (longest > std::numeric_limits<int>::max()) {
      throw Skip("a grid of " + std::to_string(longest) + " blocks is above the limit of 2147483647");
    }
    Launch other = *this;
    other.grid = dim3(unsigned(new_grid.x), unsigned(new_grid.y), unsigned(new_grid.z));
    other.block = new_block;
    other.shared_bytes = new_shared_bytes;
    const bool keeps_block = new_block.x == block.x && new_block.y == block.y && new_block.z == block.z;
    if (!keeps_block && role_ == WS_SWEPT_KERNEL) other.role_ = WS_HELPER_KERNEL;
    return other;
  }

  // Names the kernel that occupancy and registers describe. Without it, that is the first one launched with the
  // swept block, or else the first of all.
  [[nodiscard]] Launch as_main() const {
    Launch other = *this;
    other.role_ = WS_MAIN_KERNEL;
    return other;
  }

  // The same as a cooperative launch, whose whole grid may synchronise. A grid too large to run at once is skipped.
  [[nodiscard]] Launch cooperative() const {
    Launch other = *this;
    other.grouping_.is_cooperative = true;
    return other;
  }

  // The same in clusters of this many blocks. A kernel with __cluster_dims__ needs no such call. A grid that is no
  // multiple of the cluster is skipped.
  [[nodiscard]] Launch clustered(dim3 cluster) const {
    skip_unless(blocks_in(cluster) > 0, "the cluster is empty");
    Launch other = *this;
    other.grouping_.cluster = cluster;
    return other;
  }

  // The same as a dependent launch, which from sm_90 on may start before the kernel ahead of it has ended. Its kernel
  // must call ws::wait_for_last_kernel() before it touches anything that an earlier kernel uses.
  [[nodiscard]] Launch early() const {
    Launch other = *this;
    other.grouping_.starts_early = true;
    return other;
  }

  // The same shape on side stream `index`. Side streams run beside the main one, and their work is timed too.
  [[nodiscard]] Launch side(unsigned index) const {
    Launch other = *this;
    detail::call(runner_->side_stream, runner_->self, index, &other.stream);
    return other;
  }

  // Holds this stream's later work until what is now queued on `earlier` has finished.
  void after(const Launch& earlier) const { detail::call(runner_->order, runner_->self, earlier.stream, stream); }

  template <class T>
  void copy(const Span<T>& to, const Span<T>& from) const {
    if (to.size() != from.size()) throw std::invalid_argument("a copy between spans of different sizes");
    mark(detail::copy_label, to.data(), from.data());
    cuda(cudaMemcpyAsync(to.data(), from.data(), from.size_bytes(), cudaMemcpyDefault, stream));
    mark_end();
  }

  template <class T>
  void zero(const Span<T>& span) const {
    mark([] { return "zero"; });
    cuda(cudaMemsetAsync(span.data(), 0, span.size_bytes(), stream));
    mark_end();
  }

  // A variant that calls `wait` or `read` should be declared with waits_on_host().
  void wait() const { cuda(cudaStreamSynchronize(stream)); }

  template <class T>
  [[nodiscard]] std::vector<T> read(const Span<T>& span) const {
    std::vector<T> values(span.size());
    copy(Span<T>(values.data(), values.size()), span);
    wait();
    return values;
  }

  // Checks this shape against the kernel's limits, and gives the runner the kernel's facts.
  // Calling the Launch does this; call it yourself only before a raw <<<>>>.
  template <class... Parameters>
  void announce(void (*kernel)(Parameters...)) const {
    if (runner_->announce == nullptr) return;
    cudaFuncAttributes attributes{};
    cuda(cudaFuncGetAttributes(&attributes, kernel));
    const size_t all_shared_bytes = attributes.sharedSizeBytes + shared_bytes;
    const size_t threads = threads_in(block);
    int blocks_per_sm = 0;
    if (all_shared_bytes <= device().shared_bytes_per_block && threads > 0 &&
        threads <= size_t(attributes.maxThreadsPerBlock)) {
      if (shared_bytes > size_t(attributes.maxDynamicSharedSizeBytes)) {
        cuda(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, int(shared_bytes)));
      }
      cuda(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks_per_sm, kernel, int(threads), shared_bytes));
    }
    const ws_kernel facts{sizeof(ws_kernel),
                          role_,
                          {grid.x, grid.y, grid.z},
                          {block.x, block.y, block.z},
                          uint32_t(attributes.maxThreadsPerBlock),
                          uint32_t(attributes.numRegs),
                          all_shared_bytes,
                          attributes.localSizeBytes,
                          uint64_t(blocks_per_sm)};
    detail::call(runner_->announce, runner_->self, &facts);
    detail::require_groups_fit(kernel, attributes, grouping_, plain_config(), device(), blocks_per_sm);
  }

 private:
  [[nodiscard]] cudaLaunchConfig_t plain_config() const {
    cudaLaunchConfig_t config{};
    config.gridDim = grid;
    config.blockDim = block;
    config.dynamicSmemBytes = shared_bytes;
    config.stream = stream;
    return config;
  }

  // A label is worked out only for a timeline, so that it costs a timed launch nothing.
  template <class Label, class... Arguments>
  void mark(Label label, Arguments... arguments) const {
    if (runner_->mark != nullptr) detail::call(runner_->mark, runner_->self, stream, label(arguments...));
  }
  void mark_end() const {
    mark([] { return nullptr; });
  }

  const ws_launch* runner_;
  uint32_t role_ = WS_SWEPT_KERNEL;
  detail::Grouping grouping_;
};

// Turns a knob's value into a template argument:
//   ws::pick<16, 32>(tile, [&](auto size) { launch(kernel<size()>, ...); });
template <auto... Compiled, class Value, class Body>
void pick(Value value, const Body& body) {
  const bool found =
      ((value == Value(Compiled) && (body(std::integral_constant<decltype(Compiled), Compiled>{}), true)) || ...);
  if (!found)
    throw Skip("the value " + std::to_string(static_cast<long long>(value)) + " is not among those of ws::pick<...>");
}

}  // namespace ws
