// float4 and its kin, with CUDA's alignments.
#pragma once

#include "keywords.hpp"

// Always inlined, so that a result stored straight to memory is reported.
#define WARPSWEEP_MAKER inline __attribute__((always_inline))

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types.
#define WARPSWEEP_VECTORS_BUT_3(name, T)                              \
  struct name##1 {                                                    \
    T x;                                                              \
  };                                                                  \
  struct alignas(2 * sizeof(T)) name##2 {                             \
    T x, y;                                                           \
  };                                                                  \
  struct alignas(sizeof(T) < 4 ? 4 * sizeof(T) : 16) name##4 {        \
    T x, y, z, w;                                                     \
  };                                                                  \
  WARPSWEEP_MAKER name##1 make_##name##1(T x) { return {x}; }         \
  WARPSWEEP_MAKER name##2 make_##name##2(T x, T y) { return {x, y}; } \
  WARPSWEEP_MAKER name##4 make_##name##4(T x, T y, T z, T w) { return {x, y, z, w}; }

#define WARPSWEEP_VECTORS(name, T) \
  WARPSWEEP_VECTORS_BUT_3(name, T) \
  struct name##3 {                 \
    T x, y, z;                     \
  };                               \
  WARPSWEEP_MAKER name##3 make_##name##3(T x, T y, T z) { return {x, y, z}; }
// NOLINTEND(bugprone-macro-parentheses)

WARPSWEEP_VECTORS(char, signed char)
WARPSWEEP_VECTORS(uchar, unsigned char)
WARPSWEEP_VECTORS(short, short)
WARPSWEEP_VECTORS(ushort, unsigned short)
WARPSWEEP_VECTORS(int, int)
WARPSWEEP_VECTORS(long, long)
WARPSWEEP_VECTORS(ulong, unsigned long)
WARPSWEEP_VECTORS(longlong, long long)
WARPSWEEP_VECTORS(ulonglong, unsigned long long)
WARPSWEEP_VECTORS(float, float)
WARPSWEEP_VECTORS(double, double)
WARPSWEEP_VECTORS_BUT_3(uint, unsigned)
WARPSWEEP_MAKER uint3 make_uint3(unsigned x, unsigned y, unsigned z) { return {x, y, z}; }

#undef WARPSWEEP_VECTORS
#undef WARPSWEEP_VECTORS_BUT_3
#undef WARPSWEEP_MAKER
