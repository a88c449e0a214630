// Which launches are known to end before which begin. Work runs as it is issued, so this matters only for races.
#pragma once

#include <cstdint>
#include <map>

namespace warpsweep::emulator {

// A stream or an event, by its handle. Null stands for the host, and for the default stream, which waits for all
// others.
using StreamHandle = const void*;

class StreamOrder {
 public:
  // For each stream, how many launches there had been on all streams when its last known one was issued.
  using Clock = std::map<StreamHandle, uint32_t>;

  // What is now on `earlier` ends before anything that is later put on `later`.
  void order(StreamHandle earlier, StreamHandle later) {
    if (earlier != nullptr) return join(earlier, later);
    for (const auto& [handle, clock] : std::map(clocks_)) join(handle, later);
  }

  // Launches are numbered from 0. Gives what is known to have ended before this one.
  Clock issue(StreamHandle stream, uint32_t launch) {
    stream == nullptr ? order(nullptr, nullptr) : join(nullptr, stream);
    Clock before = clocks_[stream];
    clocks_[stream][stream] = launch + 1;
    return before;
  }

 private:
  void join(StreamHandle from, StreamHandle into) {
    Clock& known = clocks_[into];
    for (const auto& [stream, launches] : clocks_[from]) known[stream] = std::max(known[stream], launches);
  }

  std::map<StreamHandle, Clock> clocks_;
};

}  // namespace warpsweep::emulator
