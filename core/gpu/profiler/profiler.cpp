#include "gpu/profiler/profiler.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "gpu/profiler/cupti.hpp"
#include "gpu/profiler/instruction_counts.hpp"
#include "gpu/profiler/range_profiler.hpp"
#include "gpu/profiler/stall_sampling.hpp"
#include "system/host.hpp"

namespace warpsweep::cuda {
namespace {

// The profile's name for each of the GPU's units, and the counter of how busy the unit is.
constexpr std::array<std::pair<const char*, const char*>, 9> unit_counters{{
    {"device_memory", "dram__throughput"},
    {"l2", "lts__throughput"},
    {"l1", "l1tex__throughput"},
    {"issue", "sm__issue_active"},
    {"fma", "sm__pipe_fma_cycles_active"},
    {"integer", "sm__pipe_alu_cycles_active"},
    {"fp64", "sm__pipe_fp64_cycles_active"},
    {"tensor", "sm__pipe_tensor_cycles_active"},
    {"special", "sm__inst_executed_pipe_xu"},
}};

// Fills in all of `profile` but its `lines`.
void add_units(Profile& profile, int ordinal, const Action& prepare, const Action& launch) {
  enum Column { nanoseconds, elapsed_cycles, busiest_cycles, mean_cycles, occupancy_percent, first_unit };
  std::vector<std::string> names{"gpu__time_duration.sum", "sm__cycles_elapsed.avg", "sm__cycles_active.max",
                                 "sm__cycles_active.avg", "sm__warps_active.avg.pct_of_peak_sustained_active"};
  for (const auto& unit : unit_counters)
    names.push_back(std::string(unit.second) + ".avg.pct_of_peak_sustained_elapsed");
  std::vector<std::vector<double>> kernels = profile_kernels(ordinal, names, launch, prepare);
  for (std::vector<double>& kernel : kernels) {
    std::ranges::replace_if(
        kernel, [](double value) { return !std::isfinite(value); }, 0);
    if (kernel[elapsed_cycles] == 0) continue;
    const double seconds = 1e-9 * kernel[nanoseconds];
    const double cycle_seconds = seconds / kernel[elapsed_cycles];
    profile.busiest_sm_seconds += kernel[busiest_cycles] * cycle_seconds;
    profile.mean_sm_seconds += kernel[mean_cycles] * cycle_seconds;
    profile.occupancy += kernel[occupancy_percent] / 100 * kernel[mean_cycles] * cycle_seconds;
    for (size_t i = 0; i < unit_counters.size(); ++i)
      profile.unit_seconds[unit_counters[i].first] += kernel[first_unit + i] / 100 * seconds;
  }
  if (profile.mean_sm_seconds > 0) profile.occupancy /= profile.mean_sm_seconds;
  if (!kernels.empty() && profile.busiest_sm_seconds == 0) throw CountersRefused("CUPTI counted none of its cycles");
}

using AccessSite = std::tuple<SourceLine, AccessKind, MemorySpace>;

// An asynchronous copy has both sectors and wavefronts. A warp whose lanes are all predicated off is counted as
// running the instruction, but makes no request.
void add_accesses(std::map<AccessSite, AccessCounts>& sites, const SourceLine& line, const InstructionCounts& counts) {
  const auto kind = [&](bool stores) {
    return counts.atomics > 0 ? AccessKind::atomic : stores ? AccessKind::store : AccessKind::load;
  };
  if (counts.sectors > 0) {
    sites[{line, kind(counts.global_stores > 0), MemorySpace::global}] +=
        {.requests = std::clamp<uint64_t>(counts.least_sectors, 1, std::max<uint64_t>(counts.warps, 1)),
         .lanes = counts.working_lanes,
         .sectors = counts.sectors,
         .bytes = counts.least_sectors * sector_bytes};
  }
  if (counts.wavefronts > 0) {
    sites[{line, kind(counts.shared_stores > 0 || counts.sectors > 0), MemorySpace::shared}] +=
        {.requests = std::clamp<uint64_t>(counts.least_wavefronts, 1, std::max<uint64_t>(counts.warps, 1)),
         .lanes = counts.working_lanes,
         .wavefronts = counts.wavefronts,
         .least_wavefronts = counts.least_wavefronts};
  }
}

}  // namespace

void start_profiler(int ordinal) {
  start_cupti(ordinal);
  keep_loaded_cubins();
}

ProfiledLaunch profile_launch(int ordinal, const Action& prepare, const Action& launch) {
  prepare();
  const Stopwatch one_launch;
  launch();
  // Stalls are sampled first, since sampling finds nothing once count_instructions has run.
  const auto samples = sample_stalls(one_launch.seconds(), [&] {
    prepare();
    launch();
  });
  ProfiledLaunch found;
  add_units(found.profile, ordinal, prepare, launch);
  if (found.profile.busiest_sm_seconds == 0) return found;

  SourceLines source;
  std::map<SourceLine, LineProfile> lines;
  for (const auto& [instruction, stalls] : samples) {
    Metrics& of_line = lines[source.line_of(instruction)].stalls;
    for (const auto& [reason, count] : stalls) of_line[reason] += count;
  }
  prepare();
  std::map<AccessSite, AccessCounts> sites;
  for (const auto& [instruction, counts] : count_instructions(ordinal, launch)) {
    const SourceLine place = source.line_of(instruction);
    LineProfile& line = lines[place];
    line.instructions += counts.warps;
    line.lanes += counts.lanes;
    line.local_sectors += counts.local_sectors;
    add_accesses(sites, place, counts);
  }
  for (auto& [place, line] : lines) {
    line.file = place.file;
    line.line = place.line;
    found.profile.lines.push_back(std::move(line));
  }
  for (const auto& [site, counts] : sites) {
    const auto& [place, kind, space] = site;
    found.accesses.push_back({.file = place.file, .line = place.line, .kind = kind, .space = space, .counts = counts});
  }
  return found;
}

}  // namespace warpsweep::cuda
