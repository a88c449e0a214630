// CUDA's keywords and built-in variables, for a host compiler.
#pragma once

#include <warpsweep/emulator_abi.h>

#define WARPSWEEP_EMULATOR 1

#define __global__
#define __host__
#define __constant__
#define __managed__
#define __grid_constant__
#define __noinline__
#define __launch_bounds__(...)
#define __forceinline__ inline
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __builtin_align__(bytes) __align__(bytes)
#ifndef __clang__
#define __builtin_assume(...) static_cast<void>(0)
#endif
#define __trap() __builtin_trap()
// A host thread runs one block at a time. Each variable starts a slot, and the rest of the slot is out of bounds.
#define __shared__ __attribute__((aligned(WS_SHARED_SLOT_BYTES))) thread_local

// g++ does not report a struct that goes straight between memory and a call, so device functions are inlined.
// A recursive one cannot be: define WARPSWEEP_RECURSION for such a plugin.
#if defined(__clang__) || defined(WARPSWEEP_RECURSION)
#define __device__
#else
#define __device__ __attribute__((always_inline))
#endif

// An intrinsic is one instruction on a GPU, so its own branches and accesses are not reported.
#ifdef __clang__
#define WARPSWEEP_UNTRACED __attribute__((noinline, no_sanitize("thread", "coverage")))
#else
#define WARPSWEEP_UNTRACED __attribute__((noinline, no_sanitize_thread, no_sanitize_coverage))
#endif
#define WARPSWEEP_CALLER __builtin_return_address(0), __builtin_dwarf_cfa()

// Macros, so that the access is reported at the line that uses them.
#define __ldg(...) (*(__VA_ARGS__))
#define __ldca(...) (*(__VA_ARGS__))
#define __ldcg(...) (*(__VA_ARGS__))
#define __ldcs(...) (*(__VA_ARGS__))
#define __ldlu(...) (*(__VA_ARGS__))
#define __stcg(address, ...) static_cast<void>(*(address) = (__VA_ARGS__))
#define __stcs(address, ...) static_cast<void>(*(address) = (__VA_ARGS__))
#define __stwt(address, ...) static_cast<void>(*(address) = (__VA_ARGS__))

struct uint3 {
  unsigned x, y, z;
};

struct dim3 {
  constexpr dim3(unsigned along_x = 1, unsigned along_y = 1, unsigned along_z = 1)
      : x(along_x), y(along_y), z(along_z) {}
  constexpr dim3(uint3 sides) : x(sides.x), y(sides.y), z(sides.z) {}
  constexpr operator uint3() const { return {x, y, z}; }
  unsigned x, y, z;
};

// They change only while the thread that reads them is suspended, and g++ reports no read of a constant.
extern __thread const uint3 threadIdx, blockIdx, blockDim, gridDim;
constexpr int warpSize = 32;

// Both are in hooks.cpp. The table is null until the first problem is set up.
extern "C" const ws_emulator* ws_emulator_table;
extern "C" void ws_find_builtins(ws_builtins* builtins);
