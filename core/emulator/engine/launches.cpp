#include "emulator/engine/launches.hpp"

#include <fmt/format.h>

#include <list>
#include <thread>

#include "device/sm_limits.hpp"
#include "emulator/engine/cluster.hpp"
#include "system/undo.hpp"

namespace warpsweep::emulator {
namespace {

constexpr uint64_t workspace_bytes = 64;

// The limit for each core. It exceeds any cooperative grid, and is enough for a block on each of a large GPU's SMs.
constexpr size_t most_resident_blocks = 256;

// One core's clusters. The core starts another only when all its running ones wait, as at a grid-wide barrier.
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

Dim3 cluster_of(const Kernel& kernel, const PtxLaunch& launch) {
  const Dim3 cluster = launch.cluster.value_or(kernel.cluster.value_or(Dim3{}));
  const auto refuse = [&](const std::string& why) {
    throw CaseEnded(Status::skipped, "a cluster of " + to_text(cluster) + why);
  };
  if (kernel.cluster.value_or(cluster) != cluster) refuse(" is not the one of the kernel's __cluster_dims__");
  if (cluster.volume() == 0 || cluster.volume() > most_cluster_blocks) refuse(" blocks is beyond every GPU");
  if (launch.grid.x % cluster.x != 0 || launch.grid.y % cluster.y != 0 || launch.grid.z % cluster.z != 0)
    refuse(" blocks does not divide the grid, " + to_text(launch.grid));
  return cluster;
}

void require_fits_architecture(const Kernel& kernel, uint64_t shared_bytes) {
  const uint64_t most = sm_limits_of(kernel.compute_capability).shared_bytes_per_block;
  if (shared_bytes <= most || most == most_shared_bytes) return;
  throw CaseEnded(Status::skipped, fmt::format("{} bytes of shared memory are above the limit of sm_{}, {}",
                                               shared_bytes, kernel.compute_capability, most));
}

}  // namespace

uint64_t blocks_per_sm(const Kernel& kernel, uint64_t threads, uint64_t dynamic_shared_bytes) {
  if (threads == 0 || threads > kernel.most_threads || dynamic_shared_bytes > most_shared_bytes) return 0;
  const SmLimits sm = sm_limits_of(kernel.compute_capability);
  const uint64_t shared_bytes = kernel.static_shared_bytes + dynamic_shared_bytes;
  require_fits_architecture(kernel, shared_bytes);
  return std::min({sm.blocks, sm.warps / ((threads + warp_size - 1) / warp_size),
                   (sm.shared_bytes_per_block + reserved_shared_bytes) / (shared_bytes + reserved_shared_bytes)});
}

PtxLaunches::PtxLaunches(GlobalMemory& memory)
    : memory_(&memory), history_(memory), grid_workspace_(allocate_on_host(workspace_bytes)) {}

void PtxLaunches::run(Kernel& kernel, const PtxLaunch& launch, const LaunchLimits& limits, Trace& trace) {
  LaunchShape shape{launch.grid, launch.block, cluster_of(kernel, launch), launch.shared_bytes};
  if (limits.samples_blocks && launch.is_cooperative) skip_as_too_large("a cooperative grid runs only whole");
  BlockQueue queue(shape.clusters(), launch.block, shape.cluster_blocks(),
                   launch.shared_bytes + kernel.static_shared_bytes, limits);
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
  if (launch.is_cooperative) shape.grid_workspace = reinterpret_cast<uintptr_t>(workspace.data);
  RunningLaunch running{kernel, shape, *memory_, history_, notes_, launch.starts_early};
  ++kernel.launches;
  history_.begin_launch(kernel, static_cast<uint64_t>(shape.clusters().volume()), launch.stream, launch.starts_early);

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
