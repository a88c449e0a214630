// Who last read and wrote each part of global memory with a plain access, which shows races.
#pragma once

#include <atomic>
#include <mutex>

#include "emulator/engine/global_memory.hpp"
#include "emulator/engine/kernel.hpp"
#include "emulator/engine/memory_access.hpp"
#include "emulator/findings/flag_order.hpp"
#include "emulator/findings/stream_order.hpp"

namespace warpsweep::emulator {

// Finds races in global memory, across clusters and launches. Within a cluster, ClusterOrder decides what is ordered,
// and between clusters, FlagOrder decides for an earlier write. For an earlier read, the check is lenient: the reader
// must have set any flag since, and the writer must have read any.
class GlobalHistory {
 public:
  struct Accessor {
    uint64_t cluster = 0;
    unsigned warp = 0;
    const ClusterOrder* order = nullptr;
    FlagOrder* flags = nullptr;
    bool has_awaited_last_kernel = true;
  };

  // The last write and read of one piece of a buffer. Each is a request's number times 32, plus a lane.
  struct Cell {
    std::atomic<uint32_t> write, read;
  };
  // The buffer, cells and request number that one instruction last used, in one Cluster. It saves looking them up
  // again.
  struct SiteCache {
    const GlobalMemory::Extent* buffer = nullptr;
    Cell* cells = nullptr;
    uint32_t request = 0;
    unsigned cell_bits = 0;  // A copy's tail may be narrower than the instruction's other accesses.
  };

  explicit GlobalHistory(const GlobalMemory& memory) : memory_(&memory) {}

  // Declares that all launches so far have ended. Each kernel passed to `begin_launch` must live until this call.
  void forget();
  void order(StreamHandle earlier, StreamHandle later) { streams_.order(earlier, later); }
  // A launch that `starts_early` may overlap the stream's last one, until its threads have waited for that.
  void begin_launch(const Kernel& kernel, uint64_t clusters, StreamHandle stream, bool starts_early);

  // Any host thread may call these two. `note` throws a Finding at a race.
  void note(const Accessor& accessor, const MemoryAccess& access, const GlobalMemory::Extent& buffer,
            const Lanes<uint64_t>& addresses, LaneMask lanes, SiteCache& cache);
  void note_signal(uint64_t cluster, const ClusterOrder& order) { signalled_at_[cluster] = order.latest_time(); }

 private:
  struct Request {
    uint64_t time;
    uint32_t launch, cluster, warp;
    CodeOffset pc;
    bool operator==(const Request&) const = default;
  };
  struct PastLaunch {
    const Kernel* kernel = nullptr;
    StreamHandle stream = nullptr;
    bool is_before_latest = false;
  };
  [[nodiscard]] Request& request_numbered(uint32_t number) const;
  uint32_t number_for(const Request& request, SiteCache& cache);
  Cell* cells_for(const GlobalMemory::Extent& buffer, unsigned cell_bits);
  [[nodiscard]] bool races(uint32_t touch, AccessKind kind, const Accessor& accessor, unsigned lane) const;
  [[nodiscard]] bool repeats_load(uint32_t read, const Accessor& accessor, const MemoryAccess& access) const;
  [[nodiscard]] uint32_t thread_of(uint32_t touch) const;
  [[nodiscard]] bool is_of_latest_launch(uint32_t touch) const;
  [[nodiscard]] Finding stale_finding(uint32_t write, const MemoryAccess& access, uint64_t address) const;
  [[nodiscard]] Finding race_finding(uint32_t touch, AccessKind kind, const Accessor& accessor, unsigned lane,
                                     const MemoryAccess& access, uint64_t address) const;

  const GlobalMemory* memory_;
  StreamOrder streams_;
  std::vector<PastLaunch> launches_;
  std::optional<uint32_t> overlapped_launch_;
  std::vector<std::atomic<uint64_t>> signalled_at_;  // For each cluster, when it last set a flag.

  Allocation requests_;
  uint32_t first_request_ = 1;  // Requests with lower numbers are forgotten.
  std::atomic<uint32_t> next_request_ = 1;

  std::mutex making_cells_;
  std::map<std::tuple<uintptr_t, uint64_t, unsigned>, Allocation> cells_;  // By extent, and the size of a cell.
  uint64_t cell_bytes_ = 0;
};

}  // namespace warpsweep::emulator
