// Which types are numbers, or vectors of them. CUDA's narrow reals are known by name, so their headers are not needed.
#pragma once

#include <cstddef>
#include <limits>
#include <string>
#include <type_traits>

#include "real_formats.hpp"

struct __half;
struct __nv_bfloat16;
struct __nv_fp8_e4m3;
struct __nv_fp8_e5m2;
struct __nv_fp8x2_e4m3;
struct __nv_fp8x2_e5m2;
struct __nv_fp8x4_e4m3;
struct __nv_fp8x4_e5m2;

namespace ws {
namespace detail {

struct NarrowReal {
  const char* name = nullptr;
  RealFormat format{};
};
template <class T>
inline constexpr NarrowReal narrow_real{};
template <>
inline constexpr NarrowReal narrow_real<__half>{"f16", f16_format};
template <>
inline constexpr NarrowReal narrow_real<__nv_bfloat16>{"bf16", bf16_format};
template <>
inline constexpr NarrowReal narrow_real<__nv_fp8_e4m3>{"e4m3", e4m3_format};
template <>
inline constexpr NarrowReal narrow_real<__nv_fp8_e5m2>{"e5m2", e5m2_format};

template <class T>
constexpr bool is_narrow_real = narrow_real<T>.format.fraction_bits > 0;
template <class T>
constexpr bool is_real = std::is_floating_point_v<T> || is_narrow_real<T>;
template <class T>
constexpr bool is_number = std::is_arithmetic_v<T> || is_narrow_real<T>;

// The gap between 1 and the next real.
template <class T>
constexpr double epsilon() {
  if constexpr (is_narrow_real<T>) {
    return 1.0 / (1 << narrow_real<T>.format.fraction_bits);
  } else {
    return std::numeric_limits<T>::epsilon();
  }
}

template <class T>
std::string name_of_bits() {
  if (is_narrow_real<T>) return narrow_real<T>.name;
  const std::string bits = std::to_string(8 * sizeof(T));
  if (std::is_floating_point_v<T>) return "f" + bits;
  if (std::is_integral_v<T>) return (std::is_signed_v<T> ? "i" : "u") + bits;
  return "b" + bits;
}

// A vector is nothing but components of one type of number: float4, __half2, std::complex<float>.
template <class T, class Part, size_t Count>
struct Components {
  using Component = Part;
  static constexpr size_t count = is_number<Part> && sizeof(T) == Count * sizeof(Part) ? Count : 0;
};

template <class T>
struct VectorOf {
  using Component = T;
  static constexpr size_t count = 0;
};

template <class T, class X>
constexpr size_t named_components() {
  constexpr bool has_y = requires { requires std::is_same_v<decltype(T::y), X>; };
  constexpr bool has_z = requires { requires std::is_same_v<decltype(T::z), X>; };
  constexpr bool has_w = requires { requires std::is_same_v<decltype(T::w), X>; };
  return size_t{1} + has_y + has_z + has_w;
}
template <class T>
concept HasX = !std::is_union_v<T> && requires {
  requires std::is_member_object_pointer_v<decltype(&T::x)>;
};
template <class T>
concept LikeComplex = !HasX<T> && requires(T value, typename T::value_type part) {
  part = value.real();
  part = value.imag();
};

template <HasX T>
struct VectorOf<T> : Components<T, decltype(T::x), named_components<T, decltype(T::x)>()> {};
template <LikeComplex T>
struct VectorOf<T> : Components<T, typename T::value_type, 2> {};

template <class Part, size_t Count>
struct PackedComponents {
  using Component = Part;
  static constexpr size_t count = Count;
};
template <>
struct VectorOf<__nv_fp8x2_e4m3> : PackedComponents<__nv_fp8_e4m3, 2> {};
template <>
struct VectorOf<__nv_fp8x2_e5m2> : PackedComponents<__nv_fp8_e5m2, 2> {};
template <>
struct VectorOf<__nv_fp8x4_e4m3> : PackedComponents<__nv_fp8_e4m3, 4> {};
template <>
struct VectorOf<__nv_fp8x4_e5m2> : PackedComponents<__nv_fp8_e5m2, 4> {};

template <class T>
constexpr bool is_vector = VectorOf<T>::count > 0;

}  // namespace detail

// "f32", "u64", "bf16" and so on. Specialise it for a type of your own.
template <class T>
std::string type_name() {
  return detail::name_of_bits<T>();
}

}  // namespace ws
