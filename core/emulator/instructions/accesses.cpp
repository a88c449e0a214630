#include "emulator/instructions/accesses.hpp"

namespace warpsweep::emulator {

Scope take_scope(Decoder& decoder) {
  return decoder.take_one_of({"cta", "cluster", "gpu", "gl", "sys"}).starts_with("c") ? Scope::cluster : Scope::device;
}

Ordering take_ordering(Decoder& decoder) {
  const Scope scope = take_scope(decoder);
  decoder.ignore({"weak", "mmio", "nc", "ca", "cs", "lu", "wb"});
  while (!decoder.take_starting("L1::").empty() || !decoder.take_starting("L2::").empty()) {
  }
  // Older lock-free code bypasses the SM's own cache with .cg, .cv and .wt, so these count as atomic.
  const std::string_view kind =
      decoder.take_one_of({"volatile", "relaxed", "acquire", "release", "acq_rel", "cg", "cv", "wt"});
  if (kind.empty()) return {};
  return {kind == "volatile" ? Strength::volatile_access : Strength::atomic,
          kind == "release" || kind == "acq_rel" ? std::optional(scope) : std::nullopt};
}

unsigned take_vector_length(Decoder& decoder) {
  const std::string_view vector = decoder.take_one_of({"v2", "v4", "v8"});
  return vector.empty() ? 1 : static_cast<unsigned>(vector.back() - '0');
}

void note_poll(Warp& warp, const MemoryAccess& access, const Places& places, LaneMask lanes) {
  uint64_t seen = 0;
  for_each_lane(lanes, [&](unsigned lane) {
    const std::byte* place = places.of_lane[lane];
    seen += reinterpret_cast<uintptr_t>(place) + 3 * read_bytes(place, std::min<uint64_t>(access.bytes, sizeof seen));
  });
  warp.note_poll(seen, places.global != 0);
}

std::byte* locate_one(Warp& warp, const MemoryAccess& access, unsigned lane, uint64_t address, uint64_t bytes) {
  MemoryAccess sized = access;
  sized.bytes = bytes;
  sized.counted_bytes = 0;
  Lanes<uint64_t> addresses;
  addresses.fill(address);
  return warp.cluster.memory.locate(warp, sized, addresses, lane_bits[lane]).of_lane[lane];
}

}  // namespace warpsweep::emulator
