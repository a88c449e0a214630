#include "device/comparison.hpp"

#include <cstring>
#include <vector>

#include "device/tally.hpp"
#include "system/host.hpp"

namespace warpsweep {
namespace {

template <class Format>
DifferenceTally compare_numbers(const Comparison& comparison, uint64_t first, uint64_t count) {
  using Bits = typename Format::Bits;
  DifferenceTally tally;
  for (uint64_t i = first; i < first + count; ++i) {
    const uint64_t offset = i * comparison.element_bytes + comparison.number_offset;
    tally.add<Format>(comparison, i, *reinterpret_cast<const Bits*>(comparison.actual.data + offset),
                      *reinterpret_cast<const Bits*>(comparison.expected + offset));
  }
  return tally;
}

DifferenceTally compare_bits(const Comparison& comparison, uint64_t first, uint64_t count) {
  const uint64_t start = first * comparison.element_bytes;
  const uint64_t size = count * comparison.element_bytes;
  const std::byte* actual = comparison.actual.data + start;
  const std::byte* expected = comparison.expected != nullptr ? comparison.expected + start : nullptr;
  // memcmp settles the usual case quickly. A region repeats one byte if it equals itself shifted by a byte.
  if (expected != nullptr
          ? std::memcmp(actual, expected, size) == 0
          : actual[0] == std::byte{comparison.pattern} && std::memcmp(actual, actual + 1, size - 1) == 0)
    return {};
  for (uint64_t i = 0; i < size; ++i) {
    std::byte changed = actual[i] ^ (expected != nullptr ? expected[i] : std::byte{comparison.pattern});
    if (comparison.mask != nullptr) changed &= comparison.mask[i % comparison.element_bytes];
    if (changed == std::byte{0}) continue;
    if (comparison.only == nullptr || comparison.only[first + i / comparison.element_bytes] != std::byte{0})
      return {~(start + i)};
  }
  return {};
}

DifferenceTally compare_piece(const Comparison& comparison, uint64_t first, uint64_t count) {
  if (comparison.number == nullptr) return compare_bits(comparison, first, count);
  return with_number_format(*comparison.number, [&]<class Format>(Format /*format*/) {
    return compare_numbers<Format>(comparison, first, count);
  });
}

}  // namespace

Difference compare_on_host(const Comparison& comparison) {
  std::vector<DifferenceTally> tallies(usable_cores());
  for_each_piece(comparison.actual.size / comparison.element_bytes, comparison.element_bytes,
                 static_cast<unsigned>(tallies.size()), [&](unsigned thread, uint64_t first, uint64_t count) {
                   tallies[thread].add(compare_piece(comparison, first, count));
                 });
  DifferenceTally all;
  for (const DifferenceTally& tally : tallies) all.add(tally);
  return all.difference();
}

}  // namespace warpsweep
