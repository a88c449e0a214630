// Builds kept in the user's cache folder. Any number of processes may share it, and may be killed at any point.
#pragma once

#include <filesystem>
#include <map>

#include "build/recipe.hpp"
#include "system/files.hpp"

namespace warpsweep {

class BuildCache {
 public:
  // WARPSWEEP_CACHE_DIR, or else warpsweep in XDG_CACHE_HOME or ~/.cache; at most WARPSWEEP_CACHE_SIZE bytes.
  BuildCache();

  // Empty unless the entry is whole, and the system's headers are as they were.
  std::optional<Build> find(uint64_t key);
  // Makes room by removing those that have gone longest unused. A header that has changed since `started` may have
  // been read in either state, and then nothing is stored.
  void store(uint64_t key, const Build& build, const std::vector<std::string>& system_headers,
             std::filesystem::file_time_type started) const;

 private:
  [[nodiscard]] std::filesystem::path file_for(uint64_t key) const;

  std::filesystem::path folder_;
  uint64_t most_bytes_;
  std::map<std::string, std::string, std::less<>> stamps_;  // Of the headers that have been looked at.
};

// What slow code on the CPU has worked out, kept beside the builds with a limit of the same size. The object holds a
// lock, so that another process that needs the same result waits for this one's, where the file system has locks.
class CachedResult {
 public:
  explicit CachedResult(uint64_t key);

  [[nodiscard]] std::optional<std::string> find() const;
  void store(const std::string& bytes) const;

 private:
  std::filesystem::path file_;
  Descriptor lock_;
};

// For a file or a pipe. The second is empty if the text is not whole.
std::string encode_build(const Build& build);
std::optional<Build> decode_build(std::string_view text);

}  // namespace warpsweep
