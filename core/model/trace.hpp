// What a variant's kernels did to memory, as the emulator or a GPU's profiler saw it.
#pragma once

#include <array>
#include <cstdint>
#include <set>
#include <string>
#include <tuple>
#include <vector>

namespace warpsweep {

constexpr uint64_t sector_bytes = 32;

enum class AccessKind : uint8_t { load, store, atomic };
constexpr std::array<std::string_view, 3> access_kind_names{"load", "store", "atomic"};
enum class MemorySpace : uint8_t { global, shared };

// How an access reaches shared memory. The metrics follow a GPU's counters, which leave a matrix instruction out of
// the requests, and an asynchronous copy out altogether.
enum class SharedPath : uint8_t { plain, matrix, async_copy };

// Sums over warp-wide requests.
struct AccessCounts {
  uint64_t requests = 0;
  uint64_t lanes = 0;
  uint64_t sectors = 0, bytes = 0;                // Global: those moved, and the distinct bytes asked for.
  uint64_t wavefronts = 0, least_wavefronts = 0;  // Shared: those taken, and those needed with no bank conflict.

  AccessCounts& operator+=(const AccessCounts& more) {
    requests += more.requests;
    lanes += more.lanes;
    sectors += more.sectors;
    bytes += more.bytes;
    wavefronts += more.wavefronts;
    least_wavefronts += more.least_wavefronts;
    return *this;
  }
  [[nodiscard]] double efficiency() const {
    return static_cast<double>(bytes) / static_cast<double>(sectors * sector_bytes);
  }
  [[nodiscard]] uint64_t bank_conflicts() const { return wavefronts - least_wavefronts; }
  bool operator==(const AccessCounts&) const = default;
};

// One access in the source.
struct Access {
  std::string file;
  int line = 0, column = 0;
  AccessKind kind = AccessKind::load;
  MemorySpace space = MemorySpace::global;
  AccessCounts counts;
  bool is_estimate = false;             // The counts rest on a guess at the GPU's machine code.
  SharedPath path = SharedPath::plain;  // Records do not keep it.

  [[nodiscard]] auto site() const { return std::tie(file, line, kind, column, space, path); }
  bool operator==(const Access&) const = default;
};

// What the emulator found in kernels that it let run on. Each text starts with its source line.
struct Notes {
  std::set<std::string> harmless;
  // Reads of unwritten shared memory. Such a read is a fault if the case then goes wrong, and is otherwise harmless.
  std::set<std::string> unwritten_reads;
};

struct Trace {
  std::vector<Access> accesses;  // In order of site.
  uint64_t basic_blocks = 0, basic_block_lanes = 0;
};

}  // namespace warpsweep
