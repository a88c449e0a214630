// Which of the processes that share a search has taken which of its cases.
#pragma once

#include "store/run.hpp"
#include "system/files.hpp"

namespace warpsweep {

// Each case is a byte of the file search/locks, held as a RunLock's are. They last as long as this does, and
// its owner syncs its records before then.
class CaseLocks {
 public:
  explicit CaseLocks(const Run& run);

  // False if another process has it. `position` is among the problem's proposals.
  bool take(size_t problem, size_t position);
  bool take_crowning() { return take(INT32_MAX, 0); }

 private:
  std::filesystem::path file_;
  Descriptor descriptor_;
};

}  // namespace warpsweep
