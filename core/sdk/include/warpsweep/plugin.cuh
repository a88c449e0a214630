// The one header that a plugin includes. docs/plugins.md is its guide.
#pragma once

#if __cplusplus < 202002L
// A missing header ends the compilation at once, where #error would go on to pages of further errors.
#include "a warpsweep plugin needs -std=c++20"
#endif

#include "sdk/export.cuh"
#include "sdk/packs.cuh"
#include "sdk/threads.cuh"

// Wraps a function, where a variant or its hooks name it, so that the emulator skips the variant without trying it.
// It suits code that uses cuBLAS, textures or the clock.
#define WARPSWEEP_GPU_ONLY(...) ::ws::detail::gpu_only(__VA_ARGS__)
// Changes nothing, since nvcc builds every plugin.
#define WARPSWEEP_NEEDS_NVCC(...) __VA_ARGS__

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
