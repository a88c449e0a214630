// The maths and bit intrinsics that <math.h> lacks. A fast approximate one gives the accurate result here.
#pragma once

#include <math.h>
#include <stdlib.h>

#include <cstdint>
#include <type_traits>

#include "keywords.hpp"

// The C library declares these names for itself, and does not export them.
#define __expf expf
#define __exp10f exp10f
#define __logf logf
#define __log2f log2f
#define __log10f log10f
#define __sinf sinf
#define __cosf cosf
#define __tanf tanf
#define __sincosf sincosf
#define __powf powf
#define rsqrtf(x) (1.0F / sqrtf(x))
#define rsqrt(x) (1.0 / sqrt(x))

template <class A, class B, class Both = std::common_type_t<A, B>>
requires std::is_arithmetic_v<Both> WARPSWEEP_UNTRACED Both min(A a, B b) {
  return Both(b) < Both(a) || __builtin_isnan(double(a)) ? Both(b) : Both(a);
}
template <class A, class B, class Both = std::common_type_t<A, B>>
requires std::is_arithmetic_v<Both> WARPSWEEP_UNTRACED Both max(A a, B b) {
  return Both(b) > Both(a) || __builtin_isnan(double(a)) ? Both(b) : Both(a);
}

#define WARPSWEEP_INTRINSIC WARPSWEEP_UNTRACED inline

WARPSWEEP_INTRINSIC float __fdividef(float a, float b) { return a / b; }
WARPSWEEP_INTRINSIC float __saturatef(float x) { return min(max(x, 0.0F), 1.0F); }
WARPSWEEP_INTRINSIC float __fadd_rn(float a, float b) { return a + b; }
WARPSWEEP_INTRINSIC float __fsub_rn(float a, float b) { return a - b; }
WARPSWEEP_INTRINSIC float __fmul_rn(float a, float b) { return a * b; }
WARPSWEEP_INTRINSIC float __fdiv_rn(float a, float b) { return a / b; }
WARPSWEEP_INTRINSIC float __frcp_rn(float x) { return 1 / x; }
WARPSWEEP_INTRINSIC float __fsqrt_rn(float x) { return sqrtf(x); }
WARPSWEEP_INTRINSIC float __fmaf_rn(float a, float b, float c) { return fmaf(a, b, c); }
WARPSWEEP_INTRINSIC double __dadd_rn(double a, double b) { return a + b; }
WARPSWEEP_INTRINSIC double __dmul_rn(double a, double b) { return a * b; }
WARPSWEEP_INTRINSIC double __fma_rn(double a, double b, double c) { return fma(a, b, c); }
WARPSWEEP_INTRINSIC float __frsqrt_rn(float x) { return rsqrtf(x); }
WARPSWEEP_INTRINSIC unsigned umin(unsigned a, unsigned b) { return min(a, b); }
WARPSWEEP_INTRINSIC unsigned umax(unsigned a, unsigned b) { return max(a, b); }

// These saturate, and NaN gives 0.
WARPSWEEP_INTRINSIC int __float2int_rz(float x) {
  return __builtin_isnan(x) != 0 ? 0 : int(min(max(double(x), -0x1p31), 0x1p31 - 1));
}
WARPSWEEP_INTRINSIC int __float2int_rn(float x) { return __float2int_rz(nearbyintf(x)); }
WARPSWEEP_INTRINSIC int __float2int_rd(float x) { return __float2int_rz(floorf(x)); }
WARPSWEEP_INTRINSIC int __float2int_ru(float x) { return __float2int_rz(ceilf(x)); }
WARPSWEEP_INTRINSIC unsigned __float2uint_rz(float x) { return unsigned(min(max(double(x), 0.0), 0x1p32 - 1)); }
WARPSWEEP_INTRINSIC unsigned __float2uint_rn(float x) { return __float2uint_rz(nearbyintf(x)); }
WARPSWEEP_INTRINSIC float __int2float_rn(int x) { return float(x); }
WARPSWEEP_INTRINSIC float __uint2float_rn(unsigned x) { return float(x); }

WARPSWEEP_INTRINSIC int __float_as_int(float x) { return __builtin_bit_cast(int, x); }
WARPSWEEP_INTRINSIC unsigned __float_as_uint(float x) { return __builtin_bit_cast(unsigned, x); }
WARPSWEEP_INTRINSIC float __int_as_float(int x) { return __builtin_bit_cast(float, x); }
WARPSWEEP_INTRINSIC float __uint_as_float(unsigned x) { return __builtin_bit_cast(float, x); }
WARPSWEEP_INTRINSIC long long __double_as_longlong(double x) { return __builtin_bit_cast(long long, x); }
WARPSWEEP_INTRINSIC double __longlong_as_double(long long x) { return __builtin_bit_cast(double, x); }

WARPSWEEP_INTRINSIC int __double2hiint(double x) { return int(__double_as_longlong(x) >> 32); }
WARPSWEEP_INTRINSIC int __double2loint(double x) { return int(__double_as_longlong(x)); }
WARPSWEEP_INTRINSIC double __hiloint2double(int high, int low) {
  return __longlong_as_double(int64_t{high} << 32 | unsigned(low));
}

WARPSWEEP_INTRINSIC int __popc(unsigned x) { return __builtin_popcount(x); }
WARPSWEEP_INTRINSIC int __popcll(unsigned long long x) { return __builtin_popcountll(x); }
WARPSWEEP_INTRINSIC int __clz(unsigned x) { return x == 0 ? 32 : __builtin_clz(x); }
WARPSWEEP_INTRINSIC int __clzll(unsigned long long x) { return x == 0 ? 64 : __builtin_clzll(x); }
WARPSWEEP_INTRINSIC int __ffs(unsigned x) { return __builtin_ffs(int(x)); }
WARPSWEEP_INTRINSIC int __ffsll(unsigned long long x) { return __builtin_ffsll(static_cast<long long>(x)); }
WARPSWEEP_INTRINSIC unsigned long long __brevll(unsigned long long x) {
  unsigned long long reversed = 0;
  for (int bit = 0; bit < 64; ++bit) reversed = reversed << 1 | (x >> bit & 1);
  return reversed;
}
WARPSWEEP_INTRINSIC unsigned __brev(unsigned x) { return unsigned(__brevll(x) >> 32); }
WARPSWEEP_INTRINSIC unsigned __byte_perm(unsigned low, unsigned high, unsigned selectors) {
  const uint64_t bytes = uint64_t{high} << 32 | low;
  unsigned picked = 0;
  for (int i = 0; i < 4; ++i) picked |= unsigned(bytes >> 8 * (selectors >> 4 * i & 7) & 0xff) << 8 * i;
  return picked;
}
WARPSWEEP_INTRINSIC unsigned __funnelshift_l(unsigned low, unsigned high, unsigned shift) {
  return unsigned((uint64_t{high} << 32 | low) << shift % 32 >> 32);
}
WARPSWEEP_INTRINSIC unsigned __funnelshift_r(unsigned low, unsigned high, unsigned shift) {
  return unsigned((uint64_t{high} << 32 | low) >> shift % 32);
}
WARPSWEEP_INTRINSIC int __mulhi(int a, int b) { return int(int64_t{a} * b >> 32); }
WARPSWEEP_INTRINSIC unsigned __umulhi(unsigned a, unsigned b) { return unsigned(uint64_t{a} * b >> 32); }
WARPSWEEP_INTRINSIC unsigned long long __umul64hi(unsigned long long a, unsigned long long b) {
  return static_cast<unsigned long long>(__uint128_t{a} * b >> 64);
}
WARPSWEEP_INTRINSIC unsigned __umul24(unsigned a, unsigned b) { return (a & 0xffffff) * (b & 0xffffff); }
WARPSWEEP_INTRINSIC int __mul24(int a, int b) { return int(int64_t{a << 8 >> 8} * (b << 8 >> 8)); }

#undef WARPSWEEP_INTRINSIC
