// Made-up profiles, for tests that have no GPU.
#pragma once

#include "support/fixtures.hpp"

namespace warpsweep::test {

// It takes 100 µs, and fills the GPU all that time. `unit` is busy for `share` of it, and it has no lines.
inline Record profiled_record(const std::string& variant, const std::string& unit, double share) {
  Record record = timed_record(variant, 100e-6);
  record.outcome.profile = {
      .unit_seconds = {{"l2", 10e-6}}, .busiest_sm_seconds = 97e-6, .mean_sm_seconds = 96e-6, .occupancy = 0.9};
  record.outcome.profile->unit_seconds[unit] = share * 100e-6;
  return record;
}

// Its line 3 waits for a load, and line 5 for shared memory that it reads with a conflict of so many `ways`.
inline Record profiled_tile_record(const std::string& variant, const std::string& file, uint64_t ways) {
  Record record = profiled_record(variant, "l1", ways > 1 ? 0.9 : 0.3);
  record.outcome.accesses = {
      {.file = file, .line = 3, .counts = {.requests = 100, .lanes = 3200, .sectors = 400, .bytes = 12800}},
      {.file = file,
       .line = 5,
       .space = MemorySpace::shared,
       .counts = {.requests = 100, .lanes = 3200, .wavefronts = 100 * ways, .least_wavefronts = 100}}};
  record.outcome.profile->lines = {
      {file, 2, 100, 3200, 0, {{"wait", 1}}},
      {file, 3, 100, 3200, 0, {{"long_scoreboard", 95}, {"selected", 4}}},
      {file, 5, 100, 3200, 0, {{"short_scoreboard", ways > 1 ? 200 : 2}, {"mio_throttle", ways > 1 ? 100 : 0}}}};
  return record;
}

inline const std::string tile_source =
    "// A tile.\nint i = index();\ntile[i] = in[i];\n__syncthreads();\nout[i] = tile[32 * i];\n";

}  // namespace warpsweep::test
