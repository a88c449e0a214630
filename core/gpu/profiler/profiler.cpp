#include "gpu/profiler/profiler.hpp"

#include <algorithm>

#include "gpu/profiler/cupti.hpp"
#include "gpu/profiler/instruction_counts.hpp"
#include "gpu/profiler/range_profiler.hpp"
#include "gpu/profiler/stall_sampling.hpp"
#include "gpu/profiler/units.hpp"
#include "system/host.hpp"

namespace warpsweep::cuda {
namespace {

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

using CountedInstructions = std::map<MachineInstruction, InstructionCounts>;

// A wait counts against the instruction that the warp is waiting for.
void add_stalls(std::map<SourceLine, LineProfile>& lines, MachineCode& code, const MachineInstruction& stalled,
                const Metrics& samples, const CountedInstructions& counted) {
  const auto at = [&](uint64_t offset) { return MachineInstruction{stalled.cubin, stalled.function, offset}; };
  const auto runs_at = [&](uint64_t offset) {
    const auto found = counted.find(at(offset));
    return found == counted.end() ? 0 : found->second.warps;
  };
  for (const auto& [name, count] : samples) {
    const size_t suffix = name.find(idle_suffix);
    const Blame blame = code.function_of(stalled).blame(stalled.offset, name.substr(0, suffix), runs_at);
    LineProfile& line = lines[code.line_of(at(blame.offset))];
    (suffix == std::string::npos ? line.stalls : line.idle)[blame.kind] += count;
  }
}

}  // namespace

void start_profiler(int ordinal) {
  start_cupti(ordinal);
  keep_loaded_cubins();
}

ProfiledLaunch profile_launch(int ordinal, const DeviceInfo& device, const Action& prepare, const Action& launch) {
  prepare();
  const Stopwatch one_launch;
  launch();
  // Stalls are sampled first, since sampling finds nothing once count_instructions has run.
  const auto samples = sample_stalls(one_launch.seconds(), [&] {
    prepare();
    launch();
  });
  const auto kernels = profile_kernels(ordinal, unit_counter_names(), launch, prepare, Lacking::is_nan);
  ProfiledLaunch found{profile_of_units(kernels, is_geforce(device)), {}};
  if (kernels.empty()) return found;
  if (found.profile.busiest_sm_seconds == 0) throw CountersRefused("CUPTI counted none of its cycles");

  prepare();
  const CountedInstructions counted = count_instructions(ordinal, launch);
  MachineCode code;
  std::map<SourceLine, LineProfile> lines;
  for (const auto& [instruction, stalls] : samples) add_stalls(lines, code, instruction, stalls, counted);
  std::map<AccessSite, AccessCounts> sites;
  for (const auto& [instruction, counts] : counted) {
    const SourceLine place = code.line_of(instruction);
    const DecodedFunction& function = code.function_of(instruction);
    LineProfile& line = lines[place];
    line.work[std::string(to_text(function.work_at(instruction.offset)))] += static_cast<double>(counts.warps);
    if (function.is_narrow_at(instruction.offset)) line.narrow_accesses += counts.warps;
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
