// Memory as the runner sees it, and what it does to memory that the host can reach.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>

#include "model/element_type.hpp"

namespace warpsweep {

// From the nearest to the GPU.
enum class MemoryKind { device, pinned, pageable };

// What kernels do with a buffer.
enum class BufferUse { writable, input, constant };

struct Region {
  std::byte* data = nullptr;
  uint64_t size = 0;
  MemoryKind space = MemoryKind::device;

  [[nodiscard]] Region part(uint64_t offset, uint64_t bytes) const { return {data + offset, bytes, space}; }
};

// Where the runner keeps its own copies of what is in this space.
inline MemoryKind space_of_copies(MemoryKind space) {
  return space == MemoryKind::device ? MemoryKind::device : MemoryKind::pageable;
}

using Allocation = std::unique_ptr<std::byte, std::function<void(std::byte*)>>;

// Writes elements [first, first + count) to host memory. It is called from several threads at once.
using Generator = std::function<void(uint64_t first, uint64_t count, void* out)>;
// It refers to the bytes.
Generator generator_of(std::string_view bytes, uint64_t element_bytes);

// Of bits, or of one real in each element.
struct Comparison {
  Region actual;
  const std::byte* expected = nullptr;  // In the same space. Null: every byte should be `pattern`.
  uint8_t pattern = 0;
  uint64_t element_bytes = 1;
  const std::byte* mask = nullptr;  // The bits of an element that count, in the same space. Null: all.

  const ElementType* real = nullptr;  // Null compares bits.
  uint64_t real_offset = 0;           // Within an element.
  Tolerance tolerance{};
  NanMatches nan_matches = NanMatches::nothing;
};

struct Difference {
  std::optional<uint64_t> first;  // The offset of a byte within the first element that fails, if one does.
  // These two are of reals alone.
  uint64_t failures = 0;
  float worst = 0;  // The largest error, as a share of what is allowed.
};

// Throws CaseEnded, as skipped, when there is not enough.
Allocation allocate_on_host(uint64_t bytes);
[[noreturn]] void skip_for_memory(MemoryKind space, uint64_t bytes);

// Cuts `count` elements into pieces of about `generated_piece_bytes`, and calls make(thread, first, count) on each.
constexpr uint64_t generated_piece_bytes = 1 << 20;
void for_each_piece(uint64_t count, uint64_t element_bytes, unsigned threads,
                    const std::function<void(unsigned thread, uint64_t first, uint64_t count)>& make);

void generate_on_host(const Region& region, uint64_t element_bytes, const Generator& generator);
void fill_on_host(const Region& region, uint8_t byte);
void copy_on_host(const Region& to, const std::byte* from);
Difference compare_on_host(const Comparison& comparison);

}  // namespace warpsweep
