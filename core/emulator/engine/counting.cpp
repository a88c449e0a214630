#include "emulator/engine/counting.hpp"

#include <algorithm>
#include <bit>

#include "emulator/engine/registers.hpp"

namespace warpsweep::emulator {
namespace {

constexpr uint64_t bank_bytes = 4;
constexpr unsigned banks = 32;

// Visits the ranges of units, each of `unit_bytes`, that accesses at these sorted addresses touch. No unit comes twice.
template <class Visit>
void for_each_new_span(const uintptr_t* begin, const uintptr_t* end, uint64_t bytes, uint64_t unit_bytes,
                       const Visit& visit) {
  uint64_t next = 0;
  for (const uintptr_t* address = begin; address != end; ++address) {
    const uint64_t first = std::max<uint64_t>(next, *address / unit_bytes);
    next = (*address + bytes + unit_bytes - 1) / unit_bytes;
    visit(first, next);
  }
}

// Writes the addresses of the active lanes in [first, first + count) to `out`, sorted, and returns their end.
uintptr_t* sorted_addresses(const Request& request, unsigned first, unsigned count, uintptr_t* out) {
  uintptr_t* end = out;
  for (unsigned lane = first; lane < first + count; ++lane) {
    if (has_lane(request.lanes, lane)) *end++ = request.addresses[lane];
  }
  if (!std::is_sorted(out, end)) std::sort(out, end);
  return end;
}

void count_sectors(const Request& request, AccessCounts& counts) {
  std::array<uintptr_t, warp_size> sorted{};
  const uintptr_t* end = sorted_addresses(request, 0, warp_size, sorted.data());
  for_each_new_span(sorted.data(), end, request.bytes, 1,
                    [&](uint64_t from, uint64_t to) { counts.bytes += to - from; });
  for_each_new_span(sorted.data(), end, request.bytes, sector_bytes,
                    [&](uint64_t from, uint64_t to) { counts.sectors += to - from; });
}

bool partners_share_addresses(const Request& request, unsigned distance) {
  for (unsigned lane = 0; lane < warp_size; ++lane) {
    const unsigned partner = lane ^ distance;
    if (has_lane(request.lanes, lane) && has_lane(request.lanes, partner) &&
        request.addresses[lane] != request.addresses[partner])
      return false;
  }
  return true;
}

// Shared memory serves 128 bytes at a time: a whole warp of 4-byte accesses, half a warp of 8, a quarter of 16.
// Twice as many lanes fit when they load in pairs from the same address.
unsigned lanes_served_together(const Request& request) {
  const unsigned lanes = request.bytes >= 16 ? warp_size / 4 : request.bytes >= 8 ? warp_size / 2 : warp_size;
  const bool paired = lanes < warp_size && request.kind == AccessKind::load &&
                      (partners_share_addresses(request, 1) || partners_share_addresses(request, 2));
  return paired ? 2 * lanes : lanes;
}

void count_wavefronts(const Request& request, AccessCounts& counts) {
  const unsigned together = lanes_served_together(request);
  for (unsigned first = 0; first < warp_size; first += together) {
    std::array<uintptr_t, warp_size> sorted{};
    const uintptr_t* end = sorted_addresses(request, first, together, sorted.data());
    std::array<uint64_t, banks> words_in_bank{};
    uint64_t words = 0;
    for_each_new_span(sorted.data(), end, request.bytes, bank_bytes, [&](uint64_t from, uint64_t to) {
      for (uint64_t word = from; word < to; ++word, ++words) ++words_in_bank[word % banks];
    });
    counts.wavefronts += std::ranges::max(words_in_bank);
    counts.least_wavefronts += (words + banks - 1) / banks;
  }
}

}  // namespace

AccessCounts cost_of(const Request& request) {
  AccessCounts counts{.requests = 1, .lanes = static_cast<uint64_t>(std::popcount(request.lanes))};
  if (request.space == MemorySpace::global) {
    count_sectors(request, counts);
  } else {
    count_wavefronts(request, counts);
  }
  return counts;
}

void RequestCounter::count(AccessKind kind, MemorySpace space, uint32_t lanes, uint64_t bytes,
                           const std::array<uintptr_t, warp_size>& addresses) {
  const uintptr_t shift = addresses[0] - last_.addresses[0];
  uintptr_t differences = shift % (space == MemorySpace::global ? sector_bytes : bank_bytes);
  for (unsigned lane = 0; lane < warp_size; ++lane) differences |= addresses[lane] - last_.addresses[lane] - shift;
  if (differences != 0 || lanes != last_.lanes) last_cost_ = cost_of(last_ = {kind, space, lanes, bytes, addresses});
  total_ += last_cost_;
}

void add_to_trace(Trace& trace, const Counts& counts, const LineFinder& line_of) {
  trace.basic_blocks += counts.basic_blocks;
  trace.basic_block_lanes += counts.basic_block_lanes;
  for (const auto& [site, cost] : counts.accesses) {
    const auto [pc, kind, space] = site;
    const SourceLine place = line_of(pc);
    Access access{place.file, place.line, place.column, kind, space, {}};
    if (space == MemorySpace::shared && counts.paths.contains(pc)) access.path = counts.paths.at(pc);
    auto same = std::ranges::lower_bound(trace.accesses, access.site(), {}, &Access::site);
    if (same == trace.accesses.end() || same->site() != access.site()) same = trace.accesses.insert(same, access);
    same->counts += cost;
    same->is_estimate |= counts.estimated.contains(pc);
  }
}

}  // namespace warpsweep::emulator
