// Facts about the machine and the process.
#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>

namespace warpsweep {

std::string host_name();
// True under the Windows Subsystem for Linux, where the GPU's driver is that of Windows.
bool is_wsl();
// Empty when it is not set.
std::string environment(const char* name);
// "1234", or "1234_5" for a task of an array. Empty outside Slurm.
std::string slurm_job();
std::filesystem::path program_folder();
// The time now, through strftime.
std::string utc_now(const char* format = "%Y-%m-%dT%H:%M:%SZ");

// The cores that this process may use: under Slurm or a CPU quota, fewer than the node has.
unsigned usable_cores();
// Calls body(thread, index) for each index below `count`, on up to `threads` threads. Rethrows the first exception.
void parallel_for(uint64_t count, unsigned threads, const std::function<void(unsigned, uint64_t)>& body);

class Stopwatch {
 public:
  [[nodiscard]] double seconds() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start_ = Clock::now();
};

// Tells the user something, on stderr.
void notice(const std::string& text);

}  // namespace warpsweep
