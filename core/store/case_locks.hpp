// Which of the processes that share a search has taken which of its cases.
#pragma once

#include <set>

#include "store/run.hpp"

namespace warpsweep {

// A case's lock is a symbolic link in search/taken, whose text names the holder. Making a link is atomic on any shared
// file system, whereas many clusters have no POSIX locks, or locks that hold on one node only. The locks last as long
// as this object, whose owner syncs its records before then.
class CaseLocks {
 public:
  // `shard` is this process's index among those that share the search.
  CaseLocks(const Run& run, uint64_t shard);
  CaseLocks(const CaseLocks&) = delete;
  CaseLocks& operator=(const CaseLocks&) = delete;
  ~CaseLocks();

  // False if another process has the case. `position` is among the problem's proposals.
  bool take(size_t problem, size_t position);
  bool take_crowning() { return take("crowning"); }

  // Removes the locks that killed processes left. The caller must know that no process is at work on the run.
  static void clear(const Run& run);

 private:
  bool take(const std::string& name);
  [[nodiscard]] bool is_abandoned(const std::filesystem::path& link) const;

  std::filesystem::path folder_;
  uint64_t shard_;
  std::set<std::string> taken_;
};

}  // namespace warpsweep
