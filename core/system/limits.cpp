#include "system/limits.hpp"

#include <climits>
#include <fstream>
#include <optional>

#include "model/text.hpp"

namespace warpsweep {
namespace {

namespace fs = std::filesystem;

// The folders of this process's control group and of each group above it, since every one's limit holds.
std::vector<fs::path> groups_for(const std::string& controller, const fs::path& root) {
  std::vector<fs::path> groups;
  std::ifstream lines(root / "proc/self/cgroup");
  for (std::string number, controllers, path;
       std::getline(lines, number, ':') && std::getline(lines, controllers, ':') && std::getline(lines, path);) {
    if (!controllers.empty() && !contains(split(controllers, ","), controller)) continue;
    groups.push_back(root / "sys/fs/cgroup" / (controllers.empty() ? "" : controller));
    for (const std::string& part : split(path, "/")) groups.push_back(groups.back() / part);
  }
  return groups;
}

// The number that follows the word `key`, or with no key, the file's first word. "max" and -1 are no numbers.
std::optional<uint64_t> number_in(const fs::path& file, const std::string& key = "") {
  std::ifstream words(file);
  for (std::string word; word != key && words >> word;) {
  }
  int64_t number = 0;
  return words >> number && number >= 0 ? std::optional(static_cast<uint64_t>(number)) : std::nullopt;
}

}  // namespace

unsigned core_quota(const fs::path& root) {
  int64_t cores = UINT_MAX;
  for (const fs::path& group : groups_for("cpu", root)) {
    int64_t quota = 0;
    int64_t period = 0;
    std::ifstream(group / "cpu.max") >> quota >> period;
    std::ifstream(group / "cpu.cfs_quota_us") >> quota;
    std::ifstream(group / "cpu.cfs_period_us") >> period;
    if (quota > 0 && period > 0) cores = std::min(cores, (quota + period - 1) / period);
  }
  return static_cast<unsigned>(cores);
}

uint64_t free_memory(const fs::path& root) {
  const std::optional<uint64_t> kilobytes = number_in(root / "proc/meminfo", "MemAvailable:");
  uint64_t bytes = kilobytes ? *kilobytes * 1024 : UINT64_MAX;
  for (const fs::path& group : groups_for("memory", root)) {
    // Cached files do not count as used, since the kernel drops them on demand.
    for (const auto& [limit_file, used_key] :
         {std::pair{"memory.max", "anon"}, {"memory.limit_in_bytes", "total_rss"}}) {
      if (const std::optional<uint64_t> limit = number_in(group / limit_file))
        bytes = std::min(bytes, *limit - std::min(*limit, number_in(group / "memory.stat", used_key).value_or(0)));
    }
  }
  return bytes;
}

}  // namespace warpsweep
