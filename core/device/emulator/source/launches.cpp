#include "device/emulator/source/launches.hpp"

#include <algorithm>

#include "device/emulator/block_queue.hpp"

namespace warpsweep::emulator {

const Module& SourceLaunches::module_of(const void* function) {
  const auto known = std::ranges::find_if(
      modules_, [&](const Module& module) { return module.holds(reinterpret_cast<uintptr_t>(function)); });
  return known != modules_.end() ? *known : modules_.emplace_back(function);
}

void SourceLaunches::run(const ws_emulated_launch& launch, const GlobalMemory& memory, double most_seconds,
                         Trace& trace) {
  BlockQueue queue({launch.grid[0], launch.grid[1], launch.grid[2]},
                   {launch.block[0], launch.block[1], launch.block[2]}, launch.shared_bytes, most_seconds);
  const Module& module = module_of(reinterpret_cast<const void*>(launch.thread));
  if (!module.has_symbols())
    throw CaseEnded(Status::failed, "the plugin was stripped, and the emulator needs its symbols; rebuild it");
  const LineFinder line_of = [&](CodeOffset pc) { return module.line_of(pc); };
  while (runners_.size() < queue.cores()) runners_.emplace_back();
  queue.run(line_of, [&](unsigned core) {
    BlockRunner& runner = runners_[core];
    runner.begin_launch(launch, module, memory, variables_);
    while (const std::optional<uint64_t> block = queue.take()) {
      if (std::optional<Finding> finding = runner.run_block(*block, [&] { return queue.has_abandoned(*block); }))
        return queue.report(*block, *std::move(finding));
      if (queue.has_abandoned(*block)) return;
      queue.note_finished();
    }
  });
  for (unsigned core = 0; core < queue.cores(); ++core) add_to_trace(trace, runners_[core].counts(), line_of);
}

}  // namespace warpsweep::emulator
