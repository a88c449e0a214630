// What the runner needs of a device that has times.
#pragma once

#include <functional>
#include <vector>

#include "device/memory.hpp"
#include "model/manifest.hpp"
#include "model/record.hpp"

struct CUstream_st;

namespace warpsweep {

using Stream = CUstream_st*;
using Action = std::function<void()>;

struct RoundRequest {
  size_t samples = 1;
  Cache cache = Cache::cold;
  bool gated = true;  // Hold the GPU until each launch is wholly queued, so that the host's delay is not timed.
  Action restore;     // Untimed, before each launch.
  Action launch;
  // Untimed, after each launch: comparisons of device or pinned memory, which are only queued, and then a check for
  // which the host waits. Either may be empty.
  std::vector<Comparison> comparisons{};
  Action check_each{};
  // After the last. It is given what each comparison found, over all the launches.
  std::function<void(const std::vector<Difference>&)> check_round{};
};

// In seconds and hertz.
struct Round {
  std::vector<double> samples;  // None, if the gate gave up: the launch waited on the host or filled its queue.
  double overrun = 0;           // How long the device stayed busy after a sample had ended: the median.
  double sm_clock = 0;
  double host_seconds = 0;  // The least that a launch kept the host busy.
  Timeline timeline;        // What the launch marked, in a round of one sample.
};

// Where launch number `index` of a graph finds what lies at this address.
using Relocation = std::function<uintptr_t(size_t index, uintptr_t address)>;

// It says why. What failed may have left errors or state in the plugin.
class CannotCapture : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

class Timer {
 public:
  virtual ~Timer() = default;
  virtual Round sample(const RoundRequest& request) = 0;
  // Within a sample's launch: an operation begins on this stream, or with a null label the last one ends.
  virtual void mark(Stream stream, const char* label) = 0;
  // Queues a pause on the main stream.
  virtual void stall(double seconds) = 0;

  // The step between two readings, in seconds.
  [[nodiscard]] virtual double tick() const = 0;
  // The highest that any round has had.
  [[nodiscard]] virtual double highest_sm_clock() const = 0;
  // Puts other memory behind the buffers that are small enough for that to matter, and keeps their addresses and
  // contents. The same number gives the same memory. Returns whether there are any.
  virtual bool move_buffers(size_t placement) = 0;
  // Records so many calls of `launch` in a graph, one after another, with the addresses among their arguments
  // relocated, if that is given. Returns an action that queues the graph.
  virtual Action capture(size_t launches, const Action& launch, const Relocation& relocation) = 0;
  // Whether another process has lately taken turns on the GPU.
  virtual bool is_shared() = 0;
  // Runs an action that waits for its own work, and says how many kernels it started.
  virtual uint64_t count_kernels(const Action& action) = 0;
};

}  // namespace warpsweep
