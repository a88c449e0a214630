#include "system/host.hpp"

#include <dlfcn.h>
#include <sched.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <system_error>
#include <thread>
#include <vector>

#include "system/limits.hpp"

namespace warpsweep {

std::string host_name() {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

bool is_wsl() {
  utsname system{};
  return uname(&system) == 0 && std::string_view(system.release).find("microsoft") != std::string_view::npos;
}

std::string environment(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

std::string slurm_job() {
  const std::string array = environment("SLURM_ARRAY_JOB_ID");
  return array.empty() ? environment("SLURM_JOB_ID") : array + "_" + environment("SLURM_ARRAY_TASK_ID");
}

// The process may be Python's, so the library's own place counts: PREFIX/lib/warpsweep/libwarpsweep.so.
std::filesystem::path program_folder() {
  Dl_info own{};
  dladdr(reinterpret_cast<void*>(&program_folder), &own);
  if (!std::string_view(own.dli_fname).ends_with(".so"))
    return std::filesystem::read_symlink("/proc/self/exe").parent_path();
  return std::filesystem::canonical(own.dli_fname).parent_path().parent_path().parent_path() / "bin";
}

std::string utc_now(const char* format) {
  const std::time_t now = std::time(nullptr);
  std::tm parts{};
  std::array<char, 64> text{};
  std::strftime(text.data(), text.size(), format, gmtime_r(&now, &parts));
  return text.data();
}

unsigned usable_cores() {
  static const unsigned quota = core_quota();
  cpu_set_t allowed;
  const bool is_known = sched_getaffinity(0, sizeof allowed, &allowed) == 0;
  return std::clamp(is_known ? static_cast<unsigned>(CPU_COUNT(&allowed)) : std::thread::hardware_concurrency(), 1U,
                    quota);
}

void parallel_for(uint64_t count, unsigned threads, const std::function<void(unsigned, uint64_t)>& body) {
  std::atomic<uint64_t> next = 0;
  std::atomic<bool> failed = false;
  std::exception_ptr failure;
  const auto work = [&](unsigned thread) {
    try {
      for (uint64_t index = next++; index < count && !failed; index = next++) body(thread, index);
    } catch (...) {
      if (!failed.exchange(true)) failure = std::current_exception();
    }
  };
  {
    std::vector<std::jthread> helpers;
    try {
      for (unsigned thread = 1; thread < std::min<uint64_t>(threads, count); ++thread)
        helpers.emplace_back(work, thread);
    } catch (const std::system_error&) {
      // With no room for another thread's stack, those that have started do it all.
    }
    work(0);
  }
  if (failure) std::rethrow_exception(failure);
}

void notice(const std::string& text) { std::fprintf(stderr, "warpsweep: %s\n", text.c_str()); }

}  // namespace warpsweep
