#include "device/memory.hpp"

#include <fmt/format.h>
#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <vector>

#include "device/tolerance.hpp"
#include "model/record.hpp"
#include "system/host.hpp"

namespace warpsweep {
namespace {

template <class Real>
Difference compare_reals(const Comparison& comparison) {
  const auto* actual = reinterpret_cast<const Real*>(comparison.actual.data);
  const auto* expected = reinterpret_cast<const Real*>(comparison.expected);
  for (uint64_t i = 0; i < comparison.actual.size / sizeof(Real); ++i) {
    if (!within_tolerance(actual[i], expected[i], Real(comparison.absolute), Real(comparison.relative)))
      return i * sizeof(Real);
  }
  return {};
}

Difference compare_piece(const Comparison& comparison) {
  const std::byte* begin = comparison.actual.data;
  const std::byte* end = begin + comparison.actual.size;
  const std::byte* found = end;
  if (comparison.expected == nullptr) {
    found = std::find_if(begin, end, [&](std::byte one) { return one != std::byte{comparison.pattern}; });
  } else if (comparison.type != CompareAs::bytes) {
    return comparison.type == CompareAs::f32 ? compare_reals<float>(comparison) : compare_reals<double>(comparison);
  } else if (std::memcmp(begin, comparison.expected, comparison.actual.size) != 0) {
    found = std::mismatch(begin, end, comparison.expected).first;
  }
  return found == end ? Difference{} : static_cast<uint64_t>(found - begin);
}

}  // namespace

void skip_for_memory(Space space, uint64_t bytes) {
  constexpr std::array names{"device", "pinned", "host"};
  throw CaseEnded(Status::skipped,
                  fmt::format("not enough {} memory for another {:.3g} GiB", names.at(static_cast<size_t>(space)),
                              static_cast<double>(bytes) / (1 << 30)));
}

Allocation allocate_on_host(uint64_t bytes) {
  void* data = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (data == MAP_FAILED) skip_for_memory(Space::pageable, bytes);  // NOLINT(performance-no-int-to-ptr)
  return {static_cast<std::byte*>(data), [bytes](std::byte* mapped) { munmap(mapped, bytes); }};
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

void fill_on_host(const Region& region, uint8_t byte) {
  generate_on_host(region, 1, [&](uint64_t /*first*/, uint64_t count, void* out) { std::memset(out, byte, count); });
}

void copy_on_host(const Region& to, const std::byte* from) {
  generate_on_host(to, 1, [&](uint64_t first, uint64_t count, void* out) { std::memcpy(out, from + first, count); });
}

Difference compare_on_host(const Comparison& comparison) {
  const uint64_t size = comparison.actual.size;
  std::vector<Difference> differences(size / generated_piece_bytes + 1);
  for_each_piece(size, 1, usable_cores(), [&](unsigned /*thread*/, uint64_t first, uint64_t count) {
    Comparison piece = comparison;
    piece.actual = comparison.actual.part(first, count);
    if (piece.expected != nullptr) piece.expected += first;
    if (const Difference found = compare_piece(piece)) differences[first / generated_piece_bytes] = first + *found;
  });
  const auto first = std::ranges::find_if(differences, [](const Difference& one) { return one.has_value(); });
  return first == differences.end() ? Difference{} : *first;
}

}  // namespace warpsweep
