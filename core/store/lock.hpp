// Which process is at work on which cases of a run.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "system/files.hpp"

namespace warpsweep {

// Positions in a run's plan, from `first` up to `end`.
struct PlanRange {
  uint64_t first = 0, end = uint64_t{1} << 30;
};

// The case at position i is byte i of the file `lock`, held with a POSIX lock. Those reach across NFS, Lustre and
// GPFS, end with their process however it dies, and are not inherited by its workers. The file's text only says who
// took each. A process may have one RunLock for a run at a time: closing any descriptor drops all its locks.
class RunLock {
 public:
  static constexpr const char* file_name = "lock";

  // Holds nothing yet.
  explicit RunLock(const std::filesystem::path& run) : file_(run / file_name) {}

  // Takes the range, or else says who holds a part of it: "`warpsweep run` (process 41 on node3, since ...)". Where
  // the file system has no locks, it gives a notice and goes on with none.
  [[nodiscard]] std::optional<std::string> take(const PlanRange& range, const std::string& command);
  // The same, taking nothing and making no file.
  [[nodiscard]] std::optional<std::string> holder(const PlanRange& range = {});

 private:
  std::filesystem::path file_;
  Descriptor descriptor_;
};

}  // namespace warpsweep
