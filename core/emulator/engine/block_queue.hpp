// Hands a launch's blocks out to the host's cores. Where it has clusters, a "block" here is a whole cluster.
#pragma once

#include <atomic>
#include <cmath>
#include <mutex>

#include "emulator/findings/finding.hpp"
#include "model/case.hpp"
#include "system/host.hpp"

namespace warpsweep::emulator {

// Throws CaseEnded, as skipped, saying how to shrink the case.
[[noreturn]] void skip_as_too_large(const std::string& what);

struct LaunchLimits {
  double most_seconds = HUGE_VAL;
  double case_seconds = 60;     // For all the case's launches. The sizes that are refused at once follow this.
  bool samples_blocks = false;  // Only a few blocks run: those at the grid's corners, and one in its middle.
};

// Shared by a launch's host threads, any of which may call it. Blocks start in order, so a block may wait for an
// earlier block. If several blocks report a finding, the lowest block's finding is kept.
class BlockQueue {
 public:
  // Throws CaseEnded if no GPU could run the launch, or the launch is too large to emulate.
  BlockQueue(const Dim3& grid, const Dim3& block, unsigned cluster_blocks, uint64_t shared_bytes,
             const LaunchLimits& limits);

  // Calls `body` on each core at once. Throws CaseEnded if a block has reported a finding, or if the launch was stopped
  // because its pace would take it past the limit.
  void run(const LineFinder& line_of, const std::function<void()>& body);

  std::optional<uint64_t> take();
  void report(uint64_t block, Finding finding);
  void note_finished();
  [[nodiscard]] bool has_finding() const { return end_ < blocks_; }
  // Whether the launch has been stopped, or an earlier block has a finding. Call it often: it also judges the pace.
  bool has_abandoned(uint64_t block);

 private:
  uint64_t blocks_ = 0;
  std::vector<uint64_t> sample_;  // The blocks to run, in order. Empty: all.
  unsigned cores_ = 1;
  double most_seconds_;
  Stopwatch since_start_;
  std::atomic<uint64_t> next_ = 0, end_ = 0, finished_ = 0;
  std::atomic<double> last_finish_ = 0;
  std::atomic<bool> is_too_slow_ = false;
  std::mutex reporting_;
  std::optional<Finding> finding_;
};

}  // namespace warpsweep::emulator
