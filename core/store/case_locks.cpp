#include "store/case_locks.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <sstream>

#include "system/files.hpp"
#include "system/host.hpp"

namespace warpsweep {
namespace {

std::filesystem::path folder_of_locks(const Run& run) { return run.search_folder() / "taken"; }

}  // namespace

CaseLocks::CaseLocks(const Run& run, uint64_t shard) : folder_(folder_of_locks(run)), shard_(shard) {
  std::error_code ignored;
  create_directories(folder_, ignored);
}

CaseLocks::~CaseLocks() {
  for (const std::string& name : taken_) unlink((folder_ / name).c_str());
}

void CaseLocks::clear(const Run& run) {
  std::error_code ignored;
  remove_all(folder_of_locks(run), ignored);
}

// A lock is abandoned if an earlier start of this shard made it, or a process on this machine that has ended.
bool CaseLocks::is_abandoned(const std::filesystem::path& link) const {
  std::error_code ignored;
  std::istringstream holder(read_symlink(link, ignored).string());
  uint64_t shard = 0;
  std::string process, host;
  if (!(holder >> shard >> process >> host)) return false;
  const std::filesystem::path program = "/proc/" + process + "/exe";
  return shard == shard_ ||
         (host == host_name() && status(program, ignored).type() == std::filesystem::file_type::not_found);
}

bool CaseLocks::take(size_t problem, size_t position) { return take(fmt::format("{}-{}", problem, position)); }

// Two processes that find the same abandoned lock at once may both take it. The case's two records then merge.
bool CaseLocks::take(const std::string& name) {
  const std::filesystem::path link = folder_ / name;
  if (is_abandoned(link)) unlink(link.c_str());
  if (symlink(fmt::format("{} {} {}", shard_, getpid(), host_name()).c_str(), link.c_str()) != 0) {
    if (errno != EEXIST) fail_to("create", link);
    return false;
  }
  taken_.insert(name);
  return true;
}

}  // namespace warpsweep
