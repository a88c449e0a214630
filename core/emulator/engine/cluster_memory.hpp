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

// Owns a block's shared memory, and is the way to local and global memory. `locate` only gives host addresses: the
// instruction then moves the bytes itself. The functions throw a Finding at a bad access or a race.
class ClusterMemory {
 public:
  explicit ClusterMemory(Cluster& cluster);

  void begin_cluster();
  Places locate(Warp& warp, const MemoryAccess& access, const Lanes<uint64_t>& addresses, LaneMask lanes);
  // Call after a plain global store, with the lanes that changed memory. Storing an unchanged value is never a race.
  void note_changed(const Warp& warp, const MemoryAccess& access, const Lanes<uint64_t>& addresses, LaneMask lanes);
  // Checks the lanes that reach shared memory for races. `locate` does so, unless the access `is_noted_once_stored`.
  void note_shared(const Warp& warp, const MemoryAccess& access, const Places& places, LaneMask unchanged);
  void fence(const Warp& warp, LaneMask lanes);

  // An asynchronous copy has started, or has been waited for. `place` is a shared address that `locate` returned.
  void note_in_flight(const std::byte* place, uint64_t bytes);
  void land(const std::byte* place, uint64_t bytes, unsigned waiting_thread);

  void add_counts_to(Counts& counts) const;

 private:
  struct SharedArray {
    uint64_t offset = 0, bytes = 0;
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
  [[nodiscard]] uint32_t shared_offset(const MemoryAccess& access, uint32_t address) const;
  [[nodiscard]] Lanes<uint32_t> shared_offsets(const MemoryAccess& access, const Lanes<uint64_t>& addresses,
                                               LaneMask lanes) const;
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
  bool has_read_flag_ = false;
};

}  // namespace warpsweep::emulator
