// Where the numbers and the padding lie in a buffer's element. Nothing here is for authors.
#pragma once

#include <algorithm>
#include <cstring>
#include <new>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "numbers.cuh"

namespace ws::detail {

struct Member {
  size_t offset = 0, bytes = 0;
  std::string type;
};
using Bytes = std::vector<unsigned char>;

// For each byte of a T, the bits that are not padding. Only g++ can tell, also as nvcc's host compiler.
template <class T>
Bytes value_bits() {
  Bytes bits(sizeof(T), 0xff);
#if __has_builtin(__builtin_clear_padding) && !defined(__CUDA_ARCH__)
  if constexpr (std::is_trivially_copyable_v<T>) {
    void* storage = ::operator new(sizeof(T), std::align_val_t(alignof(T)));
    std::memset(storage, 0xff, sizeof(T));
    __builtin_clear_padding(static_cast<T*>(storage));
    std::memcpy(bits.data(), storage, sizeof(T));
    ::operator delete(storage, std::align_val_t(alignof(T)));
  }
#endif
  return bits;
}

// Of a number or a vector. Any other type has none.
template <class T>
std::vector<Member> components_of() {
  std::vector<Member> members;
  if constexpr (is_number<T> || is_vector<T>) {
    using Number = std::conditional_t<is_number<T>, T, typename VectorOf<T>::Component>;
    for (size_t offset = 0; offset < sizeof(T); offset += sizeof(Number))
      members.push_back({offset, sizeof(Number), name_of_bits<Number>()});
  }
  return members;
}

// C++ cannot list a struct's members, but it can initialise them: `T{field, field, ...}` gives each value to the next
// member that is no struct or array itself. One field is marked with bits of 1, and where those land is its offset.
struct Field {
  std::vector<Member>* marked;  // Is given the field's components. Null for the others.

  template <class T>
  requires(!std::is_aggregate_v<T> || std::is_union_v<T> || is_vector<T>) operator T() const {
    constexpr bool is_markable = (is_number<T> || is_vector<T>)&&!std::is_same_v<T, bool>;
    const bool is_marked = is_markable && marked != nullptr;
    if (is_marked) *marked = components_of<T>();
    // A copy of bytes runs no constructor, which might be for the device alone. An anonymous union cannot be copied.
    if constexpr (requires(const T& other) { T(other); }) {
      alignas(T) unsigned char bytes[sizeof(T)];
      std::memset(bytes, is_marked ? 0xff : 0, sizeof bytes);
      return *std::launder(reinterpret_cast<const T*>(bytes));
    } else {
      return {};
    }
  }
};

// A struct with more fields than this is compared bit for bit.
constexpr size_t most_fields = 64;

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wmissing-braces"
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"
#pragma GCC diagnostic ignored "-Wconversion"

template <class T, size_t... Index>
constexpr bool takes_fields(std::index_sequence<Index...> /*fields*/) {
  return requires { T{(void(Index), Field{})...}; };
}

template <class T, size_t Known = 0>
constexpr size_t count_fields() {
  if constexpr (Known > most_fields) {
    return 0;
  } else if constexpr (takes_fields<T>(std::make_index_sequence<Known + 1>{})) {
    return count_fields<T, Known + 1>();
  } else {
    return Known;
  }
}

template <class T, size_t... Index>
std::vector<Member> fields_of(std::index_sequence<Index...> /*fields*/) {
  const Bytes mask = value_bits<T>();
  std::vector<Member> members;
  for (size_t field = 0; field < sizeof...(Index); ++field) {
    std::vector<Member> components;
    const T example{Field{Index == field ? &components : nullptr}...};
    if (components.empty()) continue;
    Bytes bytes(sizeof(T));
    std::memcpy(bytes.data(), static_cast<const void*>(&example), sizeof(T));
    for (size_t i = 0; i < bytes.size(); ++i) bytes[i] &= mask[i];
    // A bit-field fills fewer bytes than its type has.
    if (size_t(std::count(bytes.begin(), bytes.end(), 0xff)) != components.size() * components[0].bytes) continue;
    const auto start = size_t(std::find(bytes.begin(), bytes.end(), 0xff) - bytes.begin());
    for (const Member& component : components)
      members.push_back({start + component.offset, component.bytes, component.type});
  }
  return members;
}

#pragma GCC diagnostic pop

template <class T>
std::vector<Member> members_of() {
  if constexpr (std::is_aggregate_v<T> && std::is_copy_constructible_v<T> && !std::is_union_v<T> && !is_vector<T>) {
    if constexpr (count_fields<T>() > 0) return fields_of<T>(std::make_index_sequence<count_fields<T>()>{});
  }
  return components_of<T>();
}

}  // namespace ws::detail
