// Which launches are known to end before others begin. Work runs as it is issued, so the order matters only for races.
#pragma once

#include <cstdint>
#include <map>
#include <optional>

namespace warpsweep::emulator {

// A stream or an event, by its handle. Null stands for the host, and for the default stream, which waits for all other
// streams.
using StreamHandle = const void*;

// Keeps a vector clock for each stream and event, so that GlobalHistory can tell which launches could overlap on a GPU.
class StreamOrder {
 public:
  // For each stream, a launch number: the stream's launches with lower numbers are known to have ended.
  using Clock = std::map<StreamHandle, uint32_t>;

  // The work now on `earlier` ends before any work that is put on `later` from now on.
  void order(StreamHandle earlier, StreamHandle later) {
    std::erase_if(last_launches_, [&](const auto& last) { return earlier == nullptr || last.first == earlier; });
    if (earlier != nullptr) return join(earlier, later);
    for (const auto& [handle, clock] : std::map(clocks_)) join(handle, later);
  }

  // Launches are numbered from 0, across all streams. Returns what is known to have ended before `launch` begins.
  Clock issue(StreamHandle stream, uint32_t launch) {
    stream == nullptr ? order(nullptr, nullptr) : join(nullptr, stream);
    Clock before = clocks_[stream];
    clocks_[stream][stream] = launch + 1;
    last_launches_[stream] = launch;
    return before;
  }

  // The stream's last launch, unless a wait, an event or a copy has followed it.
  [[nodiscard]] std::optional<uint32_t> launch_just_before(StreamHandle stream) const {
    const auto found = last_launches_.find(stream);
    return found != last_launches_.end() ? std::optional(found->second) : std::nullopt;
  }

 private:
  void join(StreamHandle from, StreamHandle into) {
    Clock& known = clocks_[into];
    for (const auto& [stream, launches] : clocks_[from]) known[stream] = std::max(known[stream], launches);
  }

  std::map<StreamHandle, Clock> clocks_;
  std::map<StreamHandle, uint32_t> last_launches_;
};

}  // namespace warpsweep::emulator
