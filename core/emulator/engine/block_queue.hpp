// Hands a launch's blocks out to the host's cores, and keeps the finding of the lowest block that has one.
#pragma once

#include <atomic>
#include <mutex>

#include "emulator/findings/finding.hpp"
#include "model/case.hpp"
#include "system/host.hpp"

namespace warpsweep::emulator {

// Throws CaseEnded, as skipped, saying how to shrink the case.
[[noreturn]] void skip_as_too_large(const std::string& what);

// Any thread may call its functions. Blocks start in order, so one may wait for an earlier one.
class BlockQueue {
 public:
  // Throws CaseEnded if no GPU could launch it, or it is too large to emulate.
  BlockQueue(const Dim3& grid, const Dim3& block, uint64_t shared_bytes, double most_seconds);

  [[nodiscard]] unsigned cores() const { return cores_; }
  // Calls `body` on each core at once. Throws CaseEnded if a block has reported a finding; or if the
  // launch was stopped, since at its pace it would take longer than `most_seconds`.
  void run(const LineFinder& line_of, const std::function<void(unsigned core)>& body);

  std::optional<uint64_t> take();
  void report(uint64_t block, Finding finding);
  void note_finished();
  [[nodiscard]] bool has_finding() const { return end_ < blocks_; }
  // Whether the launch has been stopped, or an earlier block has a finding. Call it often.
  bool has_abandoned(uint64_t block);

 private:
  uint64_t blocks_ = 0;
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
