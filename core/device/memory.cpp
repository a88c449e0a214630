#include "device/memory.hpp"

#include <fmt/format.h>
#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "device/rewrite.hpp"
#include "model/record.hpp"
#include "system/host.hpp"

namespace warpsweep {

void skip_for_memory(MemoryKind space, uint64_t bytes) {
  constexpr std::array names{"device", "pinned", "host"};
  throw CaseEnded(Status::skipped,
                  fmt::format("not enough {} memory for another {:.3g} GiB", names.at(static_cast<size_t>(space)),
                              static_cast<double>(bytes) / (1 << 30)),
                  EndCause::out_of_memory);
}

Allocation allocate_on_host(uint64_t bytes) {
  void* data = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (data == MAP_FAILED) skip_for_memory(MemoryKind::pageable, bytes);  // NOLINT(performance-no-int-to-ptr)
  return {static_cast<std::byte*>(data), [bytes](std::byte* mapped) { munmap(mapped, bytes); }};
}

Allocation allocate_in_large_pages(uint64_t bytes) {
  Allocation memory = allocate_on_host(bytes);
  madvise(memory.get(), bytes, MADV_HUGEPAGE);
  return memory;
}

void for_each_piece(uint64_t count, uint64_t element_bytes, unsigned threads,
                    const std::function<void(unsigned, uint64_t, uint64_t)>& make) {
  const uint64_t per_piece = std::max<uint64_t>(1, generated_piece_bytes / element_bytes);
  parallel_for((count + per_piece - 1) / per_piece, threads, [&](unsigned thread, uint64_t piece) {
    make(thread, piece * per_piece, std::min(per_piece, count - piece * per_piece));
  });
}

void generate_on_host(const Region& region, uint64_t element_bytes, const Generator& generator) {
  for_each_piece(region.size / element_bytes, element_bytes, usable_cores(),
                 [&](unsigned /*thread*/, uint64_t first, uint64_t count) {
                   generator(first, count, region.data + first * element_bytes);
                 });
}

Generator generator_of(std::string_view bytes, uint64_t element_bytes) {
  return [=](uint64_t first, uint64_t count, void* out) {
    bytes.copy(static_cast<char*>(out), count * element_bytes, first * element_bytes);
  };
}

void fill_on_host(const Region& region, uint8_t byte) {
  generate_on_host(region, 1, [&](uint64_t /*first*/, uint64_t count, void* out) { std::memset(out, byte, count); });
}

void copy_on_host(const Region& to, const std::byte* from) {
  generate_on_host(to, 1, [&](uint64_t first, uint64_t count, void* out) { std::memcpy(out, from + first, count); });
}

void rewrite_on_host(const Rewrite& rewrite) {
  const auto apply_all = [](const auto& kind) {
    for_each_piece(kind.steps(), 4, usable_cores(), [&](unsigned /*thread*/, uint64_t first, uint64_t count) {
      for (uint64_t i = first; i < first + count; ++i) kind.apply(i);
    });
  };
  std::visit(apply_all, rewrite);
}

}  // namespace warpsweep
