// Regions of memory, and the host's own ways to fill and copy a region.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>

#include "model/element_type.hpp"

namespace warpsweep {

// In order of distance from the GPU, nearest first. Code compares the values.
enum class MemoryKind { device, pinned, pageable };

// What kernels do with a buffer.
enum class BufferUse { writable, input, constant };

struct Region {
  std::byte* data = nullptr;
  uint64_t size = 0;
  MemoryKind space = MemoryKind::device;

  [[nodiscard]] Region part(uint64_t offset, uint64_t bytes) const { return {data + offset, bytes, space}; }
};

// The kind of memory in which the runner keeps its own copies of a region that lies in `space`.
inline MemoryKind space_of_copies(MemoryKind space) {
  return space == MemoryKind::device ? MemoryKind::device : MemoryKind::pageable;
}

using Allocation = std::unique_ptr<std::byte, std::function<void(std::byte*)>>;

// Writes elements [first, first + count) to `out`, in host memory. Several threads call a generator at once.
using Generator = std::function<void(uint64_t first, uint64_t count, void* out)>;
// A generator that reads from `bytes`. It keeps no copy, so the bytes must outlive it.
Generator generator_of(std::string_view bytes, uint64_t element_bytes);

// Throws CaseEnded, as skipped, when there is not enough memory.
Allocation allocate_on_host(uint64_t bytes);
// The same for memory that will be written whole, which large pages make several times quicker.
Allocation allocate_in_large_pages(uint64_t bytes);
[[noreturn]] void skip_for_memory(MemoryKind space, uint64_t bytes);

// Cuts `count` elements into pieces of about `generated_piece_bytes`, and calls make(thread, first, count) on each.
constexpr uint64_t generated_piece_bytes = 1 << 20;
void for_each_piece(uint64_t count, uint64_t element_bytes, unsigned threads,
                    const std::function<void(unsigned thread, uint64_t first, uint64_t count)>& make);

void generate_on_host(const Region& region, uint64_t element_bytes, const Generator& generator);
void fill_on_host(const Region& region, uint8_t byte);
void copy_on_host(const Region& to, const std::byte* from);

}  // namespace warpsweep
