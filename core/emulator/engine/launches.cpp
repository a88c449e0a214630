#include "emulator/engine/launches.hpp"

#include <fmt/format.h>

#include <list>
#include <thread>

#include "emulator/engine/cluster.hpp"
#include "system/undo.hpp"

namespace warpsweep::emulator {
namespace {

constexpr uint64_t most_sm_blocks = 32;
constexpr uint64_t most_sm_warps = 64;
constexpr uint64_t sm_shared_bytes = 228 << 10;
constexpr uint64_t reserved_shared_bytes = 1 << 10;  // For each block.

constexpr uint64_t workspace_bytes = 64;

// The limit for each core. It exceeds any cooperative grid, and is enough for a block on each of a large GPU's SMs.
constexpr size_t most_resident_blocks = 256;

// One core's blocks. The core starts another block only when all its running blocks wait, as at a grid-wide barrier.
class ResidentClusters {
 public:
  ResidentClusters(RunningLaunch& launch, BlockQueue& queue) : launch_(&launch), queue_(&queue) {}

  void run() {
    for (bool all_wait = true;; all_wait = run_round()) {
      if (!all_wait || start_block()) continue;
      if (running_.empty() || queue_->has_finding()) return;
      std::this_thread::yield();
    }
  }

  void add_counts_to(Counts& counts) const {
    for (const Cluster& cluster : idle_) cluster.add_counts_to(counts);
  }

 private:
  bool start_block() {
    const std::optional<uint64_t> number = running_.size() < most_resident_blocks ? queue_->take() : std::nullopt;
    if (!number) return false;
    if (idle_.empty()) idle_.emplace_back(*launch_);
    running_.splice(running_.end(), idle_, idle_.begin());
    running_.back().begin(*number);
    return true;
  }

  // Returns whether every block that is still running waits for another block.
  bool run_round() {
    bool all_wait = true;
    for (auto next = running_.begin(); next != running_.end();) {
      const auto block = next++;
      try {
        const Cluster::State state = block->run_round();
        if (state == Cluster::State::finished) {
          queue_->note_finished();
          idle_.splice(idle_.end(), running_, block);
        } else if (queue_->has_abandoned(block->number)) {
          running_.erase(block);
        } else if (state == Cluster::State::running) {
          all_wait = false;
        }
      } catch (const Finding& finding) {
        queue_->report(block->number, finding);
        running_.erase(block);
      }
    }
    return all_wait;
  }

  RunningLaunch* launch_;
  BlockQueue* queue_;
  std::list<Cluster> running_, idle_;
};

}  // namespace

uint64_t blocks_per_sm(const Kernel& kernel, uint64_t threads, uint64_t dynamic_shared_bytes) {
  if (threads == 0 || threads > kernel.most_threads || dynamic_shared_bytes > sm_shared_bytes) return 0;
  const uint64_t shared_bytes = kernel.static_shared_bytes() + dynamic_shared_bytes + reserved_shared_bytes;
  return std::min(
      {most_sm_blocks, most_sm_warps / ((threads + warp_size - 1) / warp_size), sm_shared_bytes / shared_bytes});
}

PtxLaunches::PtxLaunches(GlobalMemory& memory)
    : memory_(&memory), history_(memory), grid_workspace_(allocate_on_host(workspace_bytes)) {}

void PtxLaunches::run(Kernel& kernel, const PtxLaunch& launch, const LaunchLimits& limits, Trace& trace) {
  if (kernel.cluster_blocks > 1) throw CaseEnded(Status::skipped, lack_text("clusters of blocks"));
  if (limits.samples_blocks && launch.is_cooperative) skip_as_too_large("a cooperative grid runs only whole");
  BlockQueue queue(launch.grid, launch.block, launch.shared_bytes + kernel.static_shared_bytes(), limits);
  if (launch.block.volume() > static_cast<double>(kernel.most_threads)) {
    throw CaseEnded(Status::failed, fmt::format("a launch has more threads in a block than its kernel's "
                                                "__launch_bounds__ of {}",
                                                kernel.most_threads));
  }
  for (size_t i = 0; i < kernel.parameters.size(); ++i)
    std::memcpy(kernel.arguments.data() + kernel.parameters[i].offset, launch.arguments[i], kernel.parameters[i].bytes);
  const Region workspace{grid_workspace_.get(), workspace_bytes, MemoryKind::pinned};
  std::memset(workspace.data, 0, workspace.size);
  if (launch.is_cooperative) memory_->add(workspace, "the grid's barrier", 1, BufferUse::writable);
  const Undo hidden([&] { memory_->remove_within(workspace); });
  const uint64_t workspace_address = launch.is_cooperative ? reinterpret_cast<uintptr_t>(workspace.data) : 0;
  RunningLaunch running{
      kernel, {launch.grid, launch.block, launch.shared_bytes, workspace_address}, *memory_, history_, notes_};
  ++kernel.launches;
  history_.begin_launch(kernel, static_cast<uint64_t>(launch.grid.volume()), launch.stream);

  const LineFinder line_of = [&](CodeOffset pc) { return kernel.lines.at(pc); };
  Counts counts;
  std::mutex adding;
  queue.run(line_of, [&] {
    ResidentClusters blocks(running, queue);
    blocks.run();
    const std::lock_guard lock(adding);
    blocks.add_counts_to(counts);
  });
  add_to_trace(trace, counts, line_of);
}

}  // namespace warpsweep::emulator
