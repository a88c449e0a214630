// What the instructions that reach memory have in common.
#pragma once

#include "emulator/engine/cluster.hpp"
#include "emulator/instructions/lanewise.hpp"

namespace warpsweep::emulator {

// What an access's modifiers say of its order among other threads' accesses.
struct Ordering {
  Strength strength = Strength::plain;
  std::optional<Scope> fence{};  // The one that comes before an access that releases.
};

// Also takes the cache hints, which change nothing on the emulator.
Ordering take_ordering(Decoder& decoder);
// The default is the device.
Scope take_scope(Decoder& decoder);
// 2 for .v2, and so on.
unsigned take_vector_length(Decoder& decoder);

template <class Body>
void emit_for_each_lane(Decoder& decoder, const Body& body) {
  decoder.emit([=](Warp& warp, LaneMask lanes) { for_each_lane(lanes, [&](unsigned lane) { body(warp, lane); }); });
}

template <class Body>
void emit_for_whole_warp(Decoder& decoder, const Body& body) {
  decoder.ignore({"sync", "aligned"});
  const Slot members = decoder.constant(all_lanes);
  decoder.emit_collective(members, members, [body, pc = decoder.pc()](Warp& warp, LaneMask lanes) {
    if (lanes != all_lanes) throw Finding{"this instruction needs all 32 lanes of its warp, together", pc};
    body(warp);
  });
}

inline uint64_t read_bytes(const std::byte* place, uint64_t bytes) {
  uint64_t value = 0;
  std::memcpy(&value, place, bytes);
  return value;
}

// Hold the lock during a volatile or atomic global access, so that another core sees all of the access or none.
[[nodiscard]] inline std::unique_lock<std::mutex> lock_if_strong(const Warp& warp, const MemoryAccess& access,
                                                                 const Places& places) {
  if (access.strength == Strength::plain || places.global == 0) return {};
  return std::unique_lock(warp.cluster.launch.strong_accesses);
}

// Tells the warp what a volatile or atomic read saw, to detect a waiting loop. Call it under lock_if_strong's lock.
void note_poll(Warp& warp, const MemoryAccess& access, const Places& places, LaneMask lanes);

// Checks one lane's access to any number of bytes, without counting it, and returns the host's address.
std::byte* locate_one(Warp& warp, const MemoryAccess& access, unsigned lane, uint64_t address, uint64_t bytes);

}  // namespace warpsweep::emulator
