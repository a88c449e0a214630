// The one header that a plugin includes. docs/plugins.md is its guide.
#pragma once

#if __cplusplus < 202002L
// A missing header ends the compilation at once, where #error would go on to pages of further errors.
#include "a warpsweep plugin needs -std=c++20"
#endif

#include "sdk/export.cuh"
#include "sdk/packs.cuh"
#include "sdk/threads.cuh"

// Each wraps a function where a variant or its hooks name it. A build without nvcc never sees the code, and skips the
// variant as GPU only. The first is for what the emulator can run if nvcc builds it (<<<>>>, CUB, inline PTX), and the
// second for what it never should (cuBLAS, textures, the clock).
#ifdef __CUDACC__
#define WARPSWEEP_NEEDS_NVCC(...) __VA_ARGS__
#define WARPSWEEP_GPU_ONLY(...) ::ws::detail::gpu_only(__VA_ARGS__)
#else
#define WARPSWEEP_NEEDS_NVCC(...) ::ws::detail::gpu_only(nullptr)
#define WARPSWEEP_GPU_ONLY(...) ::ws::detail::gpu_only(nullptr)
#endif

// Exports the benchmark types that it lists. Use it once in a plugin.
#define WARPSWEEP_PLUGIN(...)                                                          \
  extern "C" const ws_plugin* warpsweep_plugin_v1(ws_reason* reason) {                 \
    const ws_plugin* table = nullptr;                                                  \
    ::ws::detail::guarded(reason, [&] {                                                \
      static const ws_plugin* const made = ::ws::detail::export_plugin<__VA_ARGS__>(); \
      table = made;                                                                    \
    });                                                                                \
    return table;                                                                      \
  }
