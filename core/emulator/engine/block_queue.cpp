#include "emulator/engine/block_queue.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "model/record.hpp"
#include "system/host.hpp"

namespace warpsweep::emulator {
namespace {

// The emulator's best pace, which only the simplest kernels reach. A launch is skipped at once if it has more threads
// than this pace allows in the case's time.
constexpr double most_threads_per_second = 1 << 23;
// Starting a host thread costs about as much as emulating this many GPU threads.
constexpr double threads_worth_a_core = 2048;
constexpr double seconds_to_judge_pace = 2;

constexpr const char* how_to_shrink = "shrink it with --set AXIS=VALUE, or under `emulator:` in the spec";

// The first blocks and the last ones meet a buffer's ends, and the other corners meet the ends of its rows.
std::vector<uint64_t> sample_of(const Dim3& grid) {
  const uint64_t last = grid.x * grid.y * grid.z - 1;
  const std::set<uint64_t> blocks{0, std::min<uint64_t>(1, last), grid.x - 1, last / 2, last + 1 - grid.x, last};
  return {blocks.begin(), blocks.end()};
}

}  // namespace

void skip_as_too_large(const std::string& what) {
  throw CaseEnded(Status::skipped, "too large to emulate: " + what + "; " + how_to_shrink,
                  EndCause::too_large_to_emulate);
}

BlockQueue::BlockQueue(const Dim3& grid, const Dim3& block, unsigned cluster_blocks, uint64_t shared_bytes,
                       const LaunchLimits& limits)
    : most_seconds_(limits.most_seconds) {
  const double threads = grid.volume() * block.volume() * cluster_blocks;
  const double most_threads = most_threads_per_second * std::clamp(limits.case_seconds, 2.0, 128.0);
  if ((limits.samples_blocks ? grid.volume() : threads) > most_threads || grid.volume() > 1 << 26)
    skip_as_too_large(fmt::format("a launch has {:.0f} threads", threads));
  if (threads == 0 || block.volume() > most_block_threads || shared_bytes > most_shared_bytes) {
    throw CaseEnded(Status::failed,
                    "a launch has an empty shape, or more threads or shared memory than a block can have");
  }
  end_ = blocks_ = static_cast<uint64_t>(grid.volume());
  if (limits.samples_blocks) sample_ = sample_of(grid);
  const double blocks = sample_.empty() ? grid.volume() : double(sample_.size());
  cores_ = static_cast<unsigned>(std::min({double(usable_cores()), blocks, 1 + threads / threads_worth_a_core}));
}

void BlockQueue::run(const LineFinder& line_of, const std::function<void()>& body) {
  parallel_for(cores_, cores_, [&](unsigned /*thread*/, uint64_t /*core*/) { body(); });
  if (finding_)
    throw CaseEnded(finding_->status, finding_->text(line_of),
                    finding_->status == Status::wrong ? finding_->cause : EndCause::other);
  if (!is_too_slow_) return;
  const double seconds = since_start_.seconds();
  const std::string pace =
      fmt::format("{} of a launch's {} blocks finished in {:.0f} s, and measure.timeout leaves it {:.0f} s",
                  finished_.load(), blocks_, seconds, most_seconds_);
  if (last_finish_ > seconds / 2) skip_as_too_large(pace);
  throw CaseEnded(Status::timeout, fmt::format("stopped early: {}; if it has no endless loop, {}", pace, how_to_shrink),
                  EndCause::too_large_to_emulate);
}

std::optional<uint64_t> BlockQueue::take() {
  const uint64_t turn = next_++;
  const uint64_t block = sample_.empty() ? turn : turn < sample_.size() ? sample_[turn] : blocks_;
  return block < end_ && !has_abandoned(block) ? std::optional(block) : std::nullopt;
}

void BlockQueue::note_finished() {
  ++finished_;
  last_finish_ = since_start_.seconds();
}

// The estimate of the pace is generous: it counts the running blocks as finished.
bool BlockQueue::has_abandoned(uint64_t block) {
  const double seconds = since_start_.seconds();
  if (sample_.empty() && seconds > std::min(seconds_to_judge_pace, most_seconds_ / 8) && seconds < most_seconds_ &&
      seconds * double(blocks_) > most_seconds_ * double(next_))
    is_too_slow_ = true;
  return is_too_slow_ || block > end_;
}

void BlockQueue::report(uint64_t block, Finding finding) {
  const std::lock_guard lock(reporting_);
  if (block > end_) return;
  end_ = block;
  finding_ = std::move(finding);
}

}  // namespace warpsweep::emulator
