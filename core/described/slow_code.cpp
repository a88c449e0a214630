#include "described/slow_code.hpp"

#include <fmt/format.h>

#include <condition_variable>

#include "system/host.hpp"

namespace warpsweep {

std::jthread show_progress(const std::string& what, const Action& still_working,
                           const std::function<std::string()>& detail) {
  return std::jthread([what, detail, &still_working](const std::stop_token& stop) {
    constexpr int most_seconds = 3600, longest_silence = 60;
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any wakeup;
    for (int second = 1, next = 2; second < most_seconds; ++second) {
      wakeup.wait_for(lock, stop, std::chrono::seconds(1), [] { return false; });
      if (stop.stop_requested()) return;
      still_working();
      if (second < next) continue;
      notice(fmt::format("{} has run for {} s on the CPU{}", what, second, detail ? detail() : ""));
      next += std::min(second, longest_silence);
    }
  });
}

}  // namespace warpsweep
