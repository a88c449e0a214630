// Loads and stores of 16 bytes, the widest that one instruction makes.
#pragma once

#include <cuda_runtime.h>

#include <cstddef>

namespace ws {

// Streaming loads ask the caches to drop their lines first, and so to keep what they held before.
enum class Loads { cached, streaming };

// What one thread holds in registers: Count packs, each of 16 neighbouring bytes.
// Pack p starts at element `first + p * stride`, which must lie on a 16-byte boundary, as a buffer's start does.
template <class T, unsigned Count = 1, Loads Kind = Loads::cached>
struct Packs {
  static constexpr unsigned width = 16 / sizeof(T);
  static constexpr unsigned size = Count * width;

  T elements[size];

  __device__ T& operator[](unsigned k) { return elements[k]; }
  __device__ const T& operator[](unsigned k) const { return elements[k]; }

  // Where element k comes from.
  __device__ static size_t index(unsigned k, size_t first, size_t stride) {
    return first + k / width * stride + k % width;
  }

  // `data` has `n` elements. Those beyond it read as `filler`.
  __device__ void load(const T* data, size_t n, size_t first, size_t stride = width, T filler = {}) {
    if (index(size - 1, first, stride) < n) {
#pragma unroll
      for (unsigned p = 0; p < Count; ++p) {
        const auto* bits = reinterpret_cast<const uint4*>(data + first + p * stride);
        Pack pack;
        if constexpr (Kind == Loads::streaming) {
          pack.bits = __ldcs(bits);
        } else {
          pack.bits = *bits;
        }
#pragma unroll
        for (unsigned k = 0; k < width; ++k) elements[p * width + k] = pack.elements[k];
      }
    } else {
#pragma unroll
      for (unsigned k = 0; k < size; ++k)
        elements[k] = index(k, first, stride) < n ? data[index(k, first, stride)] : filler;
    }
  }

  // Elements beyond `n` are left out.
  __device__ void store(T* data, size_t n, size_t first, size_t stride = width) const {
    if (index(size - 1, first, stride) < n) {
#pragma unroll
      for (unsigned p = 0; p < Count; ++p) {
        Pack pack;
#pragma unroll
        for (unsigned k = 0; k < width; ++k) pack.elements[k] = elements[p * width + k];
        *reinterpret_cast<uint4*>(data + first + p * stride) = pack.bits;
      }
    } else {
#pragma unroll
      for (unsigned k = 0; k < size; ++k) {
        if (index(k, first, stride) < n) data[index(k, first, stride)] = elements[k];
      }
    }
  }

 private:
  union Pack {
    uint4 bits;
    T elements[width];
  };
};

}  // namespace ws
