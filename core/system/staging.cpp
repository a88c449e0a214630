#include "system/staging.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

namespace warpsweep {

StagedFolder::StagedFolder(const std::filesystem::path& target) : target_(weakly_canonical(absolute(target))) {
  if (!target_.has_filename()) target_ = target_.parent_path();
  if (!is_vacant(target)) throw UserError(target.string() + " is in the way; name a new or empty folder");
  struct stat own {
  }, parent{};
  if (stat(target_.c_str(), &own) == 0 && stat(target_.parent_path().c_str(), &parent) == 0 &&
      own.st_dev != parent.st_dev)
    throw UserError(target.string() + " is a mount point, which cannot be replaced whole; name a new folder within it");
  path_ = target_.parent_path() / ("." + target_.filename().string() + ".unfinished");
  create_directories(path_);
  lock_ = Descriptor(open(path_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (flock(lock_.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
    throw UserError("another process is making " + target.string());
  clear();
}

StagedFolder::~StagedFolder() {
  std::error_code ignored;
  if (!path_.empty()) remove_all(path_, ignored);
}

void StagedFolder::clear() const {
  for (const std::filesystem::directory_entry& entry : std::filesystem::directory_iterator(path_))
    remove_all(entry.path());
}

void StagedFolder::publish() {
  const std::filesystem::path finished = std::exchange(path_, {});
  if (std::rename(finished.c_str(), target_.c_str()) != 0)
    fail_to("move the finished " + finished.string() + " to", target_);
}

}  // namespace warpsweep
