// A folder that appears whole or not at all.
#pragma once

#include "system/files.hpp"

namespace warpsweep {

// Is filled under a hidden name beside its target, and is removed unless it has been published. If a process is killed,
// the next one with the same target removes what that one left.
class StagedFolder {
 public:
  // Throws a UserError unless the target is vacant, and no other process is making it.
  explicit StagedFolder(const std::filesystem::path& target);
  StagedFolder(const StagedFolder&) = delete;
  StagedFolder& operator=(const StagedFolder&) = delete;
  ~StagedFolder();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  void clear() const;
  // If the target has been filled meanwhile, this throws a FileError, and the hidden folder stays.
  void publish();

 private:
  std::filesystem::path target_, path_;
  Descriptor lock_;
};

}  // namespace warpsweep
