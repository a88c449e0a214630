#include "device/emulator/block_queue.hpp"

#include <algorithm>

#include "model/record.hpp"
#include "system/host.hpp"

namespace warpsweep::emulator {
namespace {

// About the most that takes seconds, not minutes.
constexpr double most_launch_threads = 1 << 24;
// Starting a host thread costs about as much as running this many of a kernel's.
constexpr double threads_worth_a_core = 2048;

constexpr const char* how_to_shrink = "shrink it with --set AXIS=VALUE, or under `emulator:` in the spec";

}  // namespace

void skip_as_too_large(const std::string& what) {
  throw CaseEnded(Status::skipped, "too large to emulate: " + what + "; " + how_to_shrink);
}

BlockQueue::BlockQueue(const Dim3& grid, const Dim3& block, uint64_t shared_bytes) {
  const double threads = grid.volume() * block.volume();
  if (threads > most_launch_threads) skip_as_too_large("a launch has more than 2^24 threads");
  if (threads == 0 || block.volume() > most_block_threads || shared_bytes > most_shared_bytes) {
    throw CaseEnded(Status::failed,
                    "a launch has an empty shape, or more threads or shared memory than a block can have");
  }
  end_ = blocks_ = static_cast<uint64_t>(grid.volume());
  cores_ = static_cast<unsigned>(std::min({double(usable_cores()), grid.volume(), 1 + threads / threads_worth_a_core}));
}

void BlockQueue::run(const LineFinder& line_of, const std::function<void(unsigned core)>& body) {
  parallel_for(cores_, cores_, [&](unsigned /*thread*/, uint64_t core) { body(static_cast<unsigned>(core)); });
  if (finding_) throw CaseEnded(Status::wrong, finding_->text(line_of));
}

std::optional<uint64_t> BlockQueue::take() {
  const uint64_t block = next_++;
  return block < end_ ? std::optional(block) : std::nullopt;
}

void BlockQueue::report(uint64_t block, Finding finding) {
  const std::lock_guard lock(reporting_);
  if (block > end_) return;
  end_ = block;
  finding_ = std::move(finding);
}

}  // namespace warpsweep::emulator
