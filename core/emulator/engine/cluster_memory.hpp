// Finds where a warp's accesses go on the host, checks them, and counts them.
#pragma once

#include "emulator/engine/counting.hpp"
#include "emulator/findings/global_history.hpp"
#include "emulator/findings/shared_history.hpp"

namespace warpsweep::emulator {

class Cluster;
class Warp;

struct Places {
  Lanes<std::byte*> of_lane;
  LaneMask global = 0, shared = 0;  // The lanes that reach each kind of memory.
};

// Owns the shared memory of a cluster's blocks, and is the way to local and global memory. `locate` only gives host
// addresses: the instruction then moves the bytes itself. The functions throw a Finding at a bad access or a race.
class ClusterMemory {
 public:
  explicit ClusterMemory(Cluster& cluster);

  void begin_cluster();
  Places locate(Warp& warp, const MemoryAccess& access, const Lanes<uint64_t>& addresses, LaneMask lanes);
  // Call after a global store, with the lanes that changed memory. Storing an unchanged value is never a race.
  void note_changed(const Warp& warp, const MemoryAccess& access, const Lanes<uint64_t>& addresses, LaneMask lanes);
  // The same for one lane, and any number of bytes.
  void note_changed(const Warp& warp, unsigned lane, MemoryAccess access, const Region& region);
  // Checks the lanes that reach shared memory for races. `locate` does so, unless the access `is_noted_once_stored`.
  void note_shared(const Warp& warp, const MemoryAccess& access, const Places& places, LaneMask unchanged);
  // Call for a volatile or atomic access, once it has been made, and under lock_if_strong's lock. With `acquires`, the
  // warp learns what the flags publish.
  void pass_flags(const Warp& warp, const MemoryAccess& access, const Places& places, LaneMask lanes, bool acquires);
  void fence(const Warp& warp, LaneMask lanes, Scope scope);

  // Where one shared address lies, with its bounds checked, and with nothing counted or noted.
  std::byte* find_shared(const Warp& warp, const MemoryAccess& access, uint32_t address);
  // Notes that a thread uses another block's shared memory, which must then outlast that use.
  void note_visit(const Warp& warp, unsigned lane, const MemoryAccess& access, uint32_t address);
  // Call as a block's last thread exits.
  void require_no_visitor(unsigned rank) const;

  // An asynchronous copy has started, or has been waited for. `place` is a shared address that `locate` returned.
  void note_in_flight(const std::byte* place, uint64_t bytes);
  void land(const std::byte* place, uint64_t bytes, unsigned waiting_thread);
  // The same for a read. See SharedHistory::AsyncRead.
  SharedHistory::AsyncRead start_async_read(const std::byte* place, uint64_t bytes, const ThreadAccess& issue,
                                            uint16_t thread, uint64_t group);
  void land(const SharedHistory::AsyncRead& read);

  void add_counts_to(Counts& counts) const;

 private:
  struct SharedArray {
    uint32_t address = 0;
    uint64_t offset = 0, bytes = 0;  // `offset` is in a block's part of `shared_`.
  };
  struct Site {
    RequestCounter global, shared;
    const GlobalMemory::Extent* buffer = nullptr;  // The last buffer that the site reached.
    GlobalHistory::SiteCache history;
  };

  void locate_global(Warp& warp, const MemoryAccess& access, const Lanes<uint64_t>& addresses, LaneMask lanes,
                     Places& places);
  void locate_shared(Warp& warp, const MemoryAccess& access, const Lanes<uint64_t>& addresses, LaneMask lanes,
                     Places& places);
  [[nodiscard]] const SharedArray& array_at(const MemoryAccess& access, uint32_t address) const;
  [[nodiscard]] uint32_t shared_offset(const Warp& warp, const MemoryAccess& access, uint32_t address) const;
  Lanes<uint32_t> shared_offsets(const Warp& warp, const MemoryAccess& access, const Lanes<uint64_t>& addresses,
                                 LaneMask lanes);
  template <class Visit>
  void for_each_buffer(const MemoryAccess& access, const Lanes<uint64_t>& addresses, LaneMask lanes,
                       const Visit& visit);
  void note_in_history(const Warp& warp, const MemoryAccess& access, const GlobalMemory::Extent& buffer,
                       const Lanes<uint64_t>& addresses, LaneMask lanes);

  Cluster* cluster_;
  std::vector<Site> sites_;
  std::vector<SharedArray> arrays_;
  std::vector<std::byte> shared_;
  SharedHistory shared_history_;
  uint64_t block_bytes_ = 0;
  std::map<std::pair<unsigned, unsigned>, SharedHistory::Touch> visits_;  // The last, by the block's rank and the warp.
};

}  // namespace warpsweep::emulator
