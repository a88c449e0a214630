#include "store/lock.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <sstream>
#include <thread>

#include "system/host.hpp"

namespace warpsweep {
namespace {

struct flock lock_of(const PlanRange& range) {
  struct flock lock {};
  lock.l_type = F_WRLCK;
  lock.l_whence = SEEK_SET;
  lock.l_start = static_cast<off_t>(range.first);
  lock.l_len = static_cast<off_t>(range.end - range.first);
  return lock;
}

std::string text_in(const Descriptor& file) {
  std::string text;
  std::array<char, 1 << 16> piece{};
  for (ssize_t got = 0; (got = pread(file.get(), piece.data(), piece.size(), static_cast<off_t>(text.size()))) > 0;)
    text.append(piece.data(), static_cast<size_t>(got));
  return text;
}

// Each line is where a range starts, a process's number, and the words for its holder. The latest for this start is
// the holder's once that has been written. Across machines the system cannot confirm the number.
std::string holder_of(const Descriptor& file, const struct flock& lock) {
  std::string holder = "another process";
  for (int tries = 0; tries < 5; ++tries) {
    std::istringstream lines(text_in(file));
    pid_t holder_process = 0;
    for (std::string line; std::getline(lines, line);) {
      std::istringstream words(line);
      off_t start = 0;
      pid_t process = 0;
      if (!(words >> start >> process >> std::ws) || start != lock.l_start) continue;
      std::getline(words, holder);
      holder_process = process;
    }
    if (holder_process == lock.l_pid) break;
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
  return holder;
}

}  // namespace

std::optional<std::string> RunLock::holder(const PlanRange& range) {
  if (descriptor_.get() < 0) descriptor_ = Descriptor(open(file_.c_str(), O_RDONLY | O_CLOEXEC));
  struct flock lock = lock_of(range);
  if (fcntl(descriptor_.get(), F_GETLK, &lock) != 0 || lock.l_type == F_UNLCK) return {};
  return holder_of(descriptor_, lock);
}

std::optional<std::string> RunLock::take(const PlanRange& range, const std::string& command) {
  if (range.first == range.end) return {};
  const auto go_on_without = [&](int error) {
    notice(fmt::format("cannot lock {} ({}), so nothing keeps another process from running the same cases",
                       file_.string(), std::strerror(error)));
  };
  descriptor_ = Descriptor(open(file_.c_str(), O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0666));
  if (const int error = errno; descriptor_.get() < 0) {
    if (std::optional<std::string> other = holder(range)) return other;
    // Where nothing can be written, nothing can be written twice.
    if (access(file_.parent_path().c_str(), W_OK) == 0) go_on_without(error);
    return {};
  }
  const struct flock lock = lock_of(range);
  if (fcntl(descriptor_.get(), F_SETLK, &lock) != 0) {
    if (errno == EACCES || errno == EAGAIN) return holder(range).value_or("another process");
    go_on_without(errno);
    return {};
  }
  dprintf(descriptor_.get(), "%s",
          fmt::format("{0} {1} `warpsweep {2}` (process {1} on {3}, since {4})\n", range.first, getpid(), command,
                      host_name(), utc_now())
              .c_str());
  return {};
}

}  // namespace warpsweep
