// What the runner needs of a device that can time a launch: a GPU, but not the emulator.
#pragma once

#include <functional>
#include <vector>

#include "device/comparison.hpp"
#include "model/manifest.hpp"
#include "model/record.hpp"
#include "system/undo.hpp"

struct CUstream_st;

namespace warpsweep {

using Stream = CUstream_st*;
using Action = std::function<void()>;

// A round is a batch of samples, and a sample is one timed launch.
struct RoundRequest {
  size_t samples = 1;
  Cache cache = Cache::cold;
  bool gated = true;  // Hold the GPU until each launch is wholly queued, so that the host's delay is not timed.
  bool is_on_default_stream = false;  // Put the events on that stream too. A change of stream adds up to 2 µs.
  bool is_paced = true;               // Rest between samples if a power limit would lower the clock.
  Action restore;                     // Untimed, before each launch.
  Action launch;
  Action collect{};  // Untimed, after each launch that has `comparisons`, and before them.
  // Untimed, after each launch: `comparisons` of device or pinned memory are queued without waiting, and then the host
  // calls `check_each`, which may wait. Either may be empty. Each round asks for the comparisons again, since a
  // default tolerance can widen between rounds.
  std::function<std::vector<Comparison>()> comparisons{};
  Action check_each{};
  // Called after the last launch, with what each comparison found over all the launches.
  std::function<void(const std::vector<Difference>&)> check_round{};
};

// What a round measured, in seconds and hertz.
struct Round {
  std::vector<double> samples;  // Empty if the gate gave up: the launch waited on the host or filled its queue.
  double overrun = 0;           // The median time that the device stayed busy after a sample had ended.
  double sm_clock = 0;
  double host_seconds = 0;  // The shortest time that a launch kept the host busy.
  Timeline timeline;        // The operations that the launch marked, in a round of one sample.
};

// Returns the address that launch number `index` of a graph should use in place of `address`.
using Relocation = std::function<uintptr_t(size_t index, uintptr_t address)>;

// A case can be timed only between events; the message says why. The attempt may have left errors or state in the
// plugin.
class CannotRetime : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Takes timed samples of a launch on the device. The caller decides how many, and how memory is restored and checked.
class Timer {
 public:
  virtual ~Timer() = default;
  virtual Round sample(const RoundRequest& request) = 0;
  // Call within a sample's launch. A label starts an operation on `stream`, and a null label ends the last operation.
  virtual void mark(Stream stream, const char* label) = 0;
  // Queues a pause on the main stream.
  virtual void stall(double seconds) = 0;

  // The timer's resolution, in seconds.
  [[nodiscard]] virtual double tick() const = 0;
  // The multiprocessors' clock when no power limit holds it down, in hertz.
  [[nodiscard]] virtual double full_sm_clock() const = 0;
  // Puts other physical pages behind the buffers that are small enough for placement to matter, keeping their addresses
  // and contents. The same `placement` gives the same pages. Returns whether there are any such buffers.
  virtual bool move_buffers(size_t placement) = 0;
  // Captures `launches` calls of `launch` in a graph, one after another. If `relocation` is given, it rewrites the
  // addresses among their arguments. Returns an action that queues the graph.
  virtual Action capture(size_t launches, const Action& launch, const Relocation& relocation) = 0;
  // Until the result ends, a sample runs from the start of a launch's first kernel to the end of its last. A launch
  // with no kernel is timed by its copies and fills. Throws CannotRetime.
  virtual Undo time_kernels_alone() = 0;
  // Whether another process has lately taken turns on the GPU.
  virtual bool is_shared() = 0;
  // Runs `action`, which must wait for its own work, and returns how many kernels the action launched.
  virtual uint64_t count_kernels(const Action& action) = 0;
};

}  // namespace warpsweep
