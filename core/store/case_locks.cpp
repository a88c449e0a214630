#include "store/case_locks.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include <cerrno>
#include <cstring>

namespace warpsweep {

CaseLocks::CaseLocks(const Run& run) : file_(run.search_folder() / "locks") {
  std::error_code ignored;
  create_directory(run.search_folder(), ignored);
  descriptor_ = Descriptor(open(file_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666));
  if (descriptor_.get() < 0) fail_to("create", file_);
}

bool CaseLocks::take(size_t problem, size_t position) {
  struct flock lock {};
  lock.l_type = F_WRLCK;
  lock.l_whence = SEEK_SET;
  lock.l_start = static_cast<off_t>(problem << 32 | position);
  lock.l_len = 1;
  if (fcntl(descriptor_.get(), F_SETLK, &lock) == 0) return true;
  if (errno == EACCES || errno == EAGAIN) return false;
  throw UserError(fmt::format("cannot lock {} ({}), so the search cannot be shared; run it as one shard",
                              file_.string(), std::strerror(errno)));
}

}  // namespace warpsweep
