// The inputs of a sort. Each is a rearrangement of a sequence that is made in order, so the right answer is known
// element by element, with no sort on the host.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <type_traits>
#include <warpsweep/plugin.cuh>

namespace quicksort {

enum class Keys { uniform, sorted, reversed, equal, few_unique, zipf, organ_pipe };

template <class Benchmark>
void describe_keys(ws::Schema<Benchmark>& s, Keys Benchmark::*keys) {
  s.param("keys", keys, "their values and order")
      .names({"uniform", "sorted", "reversed", "equal", "few_unique", "zipf", "organ_pipe"});
}

// Spreads the 64-bit numbers over T's whole range, or for a float over [-1, 1], and keeps their order.
template <class T>
T key_at(uint64_t place) {
  if constexpr (std::is_floating_point_v<T>) {
    return T(int64_t(place ^ uint64_t{1} << 63)) * T(0x1p-63);
  } else {
    return T(place >> (64 - 8 * sizeof(T)));
  }
}

template <class T>
ws::Values<T> keys_in_order(Keys shape, size_t n, uint64_t seed) {
  if (shape == Keys::equal) return {n, [](size_t /*i*/) { return T(42); }};
  // Sixteen values, the least and the greatest among them.
  if (shape == Keys::few_unique) return {n, [n](size_t i) { return key_at<T>(16 * i / n * (UINT64_MAX / 15)); }};
  // 1, 2 to 3, 4 to 7 and so on each have the same share, so key k is about k times rarer than key 1.
  if (shape == Keys::zipf) {
    return {n, [n, octaves = size_t(std::bit_width(n))](size_t i) {
              const size_t octave = i * octaves / n;
              const size_t key = (size_t{1} << octave) + (i * octaves % n << octave) / n;
              return T(key);
            }};
  }
  // Two keys in each of n / 2 equal parts of the range. One is at a random point, and the other a random power of two
  // above it, so that every bit decides the order of some pair.
  const uint64_t half_part = UINT64_MAX / (n + 1);
  constexpr unsigned lowest_bit = 64 - 8 * sizeof(T);
  return {n, [=, powers = unsigned(std::bit_width(half_part)) - lowest_bit](size_t i) {
            const uint64_t bits = ws::random_bits(seed, i / 2);
            const uint64_t gap = i % 2 << (lowest_bit + unsigned(bits >> 48) % powers);
            return key_at<T>((i - i % 2) * half_part + bits % half_part + gap);
          }};
}

template <class T>
ws::Values<T> arranged(Keys shape, const ws::Values<T>& in_order, ws::Setup& s) {
  const size_t n = in_order.size();
  switch (shape) {
    case Keys::sorted:
    case Keys::equal: return in_order;
    case Keys::reversed: return {n, [=](size_t i) { return in_order[n - 1 - i]; }};
    case Keys::organ_pipe: return {n, [=](size_t i) { return in_order[std::min(2 * i, 2 * (n - i) - 1)]; }};
    default: return s.shuffled(in_order);
  }
}

}  // namespace quicksort
