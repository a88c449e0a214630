// The functions that a variant is made of. Nothing here is for authors.
#pragma once

#include <cstdint>
#include <functional>
#include <type_traits>
#include <utility>

#include "../abi.h"

namespace ws::detail {

template <class Function>
struct GpuOnly {
  Function function;
};
template <class Function>
GpuOnly<Function> gpu_only(Function function) {
  return {std::move(function)};
}

enum class Use { run, shape, prepare, release, library };

// A member function or lambda, which may be wrapped in WARPSWEEP_GPU_ONLY.
template <Use Purpose, class Signature>
struct Hook : std::function<Signature> {
  Hook() = default;
  template <class Function>
  Hook(Function function) {
    constexpr bool fits = std::is_constructible_v<std::function<Signature>, Function>;
    static_assert(fits || Purpose != Use::run,
                  "a variant is a member void f(ws::Launch&), or a lambda that takes the benchmark first");
    static_assert(fits || Purpose != Use::shape, "a shape is a member ws::Shape f(dim3 block) const");
    static_assert(fits || Purpose != Use::prepare, "prepare() takes a member void f(ws::Setup&)");
    static_assert(fits || Purpose != Use::release, "release() takes a member void f()");
    static_assert(fits || Purpose != Use::library,
                  "library() takes a member cudaError_t f(void* workspace, size_t& bytes, cudaStream_t)");
    if constexpr (fits) std::function<Signature>::operator=(std::move(function));
  }
  template <class Function>
  Hook(GpuOnly<Function> wrapped) : Hook(std::move(wrapped.function)) {
    flags = WS_GPU_ONLY;
  }

  uint32_t flags = 0;
};

}  // namespace ws::detail
