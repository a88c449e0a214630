// What the runner needs of a device. A failure throws CaseEnded.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "device/nudge.hpp"
#include "device/timer.hpp"
#include "model/error.hpp"
#include "model/manifest.hpp"
#include "model/record.hpp"
#include "system/undo.hpp"

struct ws_emulator;
struct ws_kernel;

namespace warpsweep {

struct DeviceLimits {
  Dim3 block, grid;
  uint64_t threads_per_block = 0;
  uint64_t shared_bytes_per_block = 0;
  uint64_t threads_per_sm = 0;
  uint64_t blocks_per_sm = 0;
  uint64_t registers_per_sm = 0;
};

// Gives the joules that the card has used so far. It moves in steps, and any thread may read it.
using EnergyCounter = std::function<double()>;

// In bytes. What is used matters only as it grows, which shows a leak.
struct MemoryUse {
  int64_t used = 0, total = 0;
};

// A __device__ variable of a plugin's.
struct DeviceVariable {
  std::string name;  // May be mangled.
  Region region;
};

// Sees each access of a kernel, as a GPU cannot.
class Tracer {
 public:
  virtual ~Tracer() = default;
  [[nodiscard]] virtual const ws_emulator* services() const = 0;
  // Kernels may touch this part of an allocation, until it is freed. Findings call it `label`.
  virtual void expose(const Region& region, const std::string& label, uint64_t element_bytes, BufferUse use) = 0;
  // A launch whose pace shows that it would take longer is stopped early.
  virtual void limit_launches_to(double seconds) = 0;
  // Of the launches since the last call.
  virtual Trace take_trace() = 0;
};

struct KernelLaunch {
  Dim3 grid, block;
  uint64_t shared_bytes = 0;
  std::vector<uint64_t> arguments{};  // Each in its low bytes.
  bool is_cooperative = false;
};

// Skips the case if the launch is cooperative, and has more blocks than can run at once.
void require_cooperative_grid_fits(const KernelLaunch& launch, uint64_t resident_blocks);

// What was built of one source file. A GPU takes the cubin, and the emulator the PTX.
struct DeviceCode {
  std::string cubin, ptx;
  std::string ptx_file;  // Where its instructions are said to be, if it has no source lines.
};

// A kernel from a cubin, which is unloaded when this ends.
class LoadedKernel {
 public:
  virtual ~LoadedKernel() = default;
  // Of the same cubin, by its symbol. Empty if the driver knows none.
  virtual std::optional<Region> variable(const std::string& symbol) = 0;
  // It also allows the kernel that much dynamic shared memory, if the device does.
  virtual ws_kernel facts(const KernelLaunch& launch) = 0;
  // Skips a cooperative launch, or a kernel's own clusters, past their limits.
  virtual void require_groups_fit(const KernelLaunch& launch, uint64_t blocks_per_sm) = 0;
  virtual void queue(const KernelLaunch& launch, Stream stream) = 0;
};

// The hardware's counters cannot be read. The case itself is none the worse.
class CountersRefused : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Nor can any other case's, for lack of CUPTI or of permission.
class CountersUnavailable : public CountersRefused {
 public:
  using CountersRefused::CountersRefused;
};

struct ProfiledLaunch {
  Profile profile;
  std::vector<Access> accesses;
};

class Device {
 public:
  virtual ~Device() = default;

  [[nodiscard]] virtual const DeviceInfo& info() const = 0;
  [[nodiscard]] virtual const DeviceLimits& limits() const = 0;
  [[nodiscard]] virtual int ordinal() const = 0;
  // Of the link to the host, in bytes a second each way. 0 if it is not known.
  virtual double peak_link_bandwidth() = 0;

  // Empty if the device has none.
  virtual EnergyCounter energy_counter() { return {}; }

  // These take effect in order with the work of the main stream.
  virtual Allocation allocate(MemoryKind space, uint64_t bytes) = 0;
  // For a benchmark's own buffer, which the timer may move.
  virtual Allocation allocate_buffer(MemoryKind space, uint64_t bytes) { return allocate(space, bytes); }
  virtual void generate(const Region& region, uint64_t element_bytes, const Generator& generator) = 0;
  virtual void fill(const Region& region, uint8_t byte) = 0;
  // The same, but the host does not wait for pinned memory to be filled, and so must not write to it meanwhile.
  virtual void queue_fill(const Region& region, uint8_t byte) { fill(region, byte); }
  virtual void copy(const Region& to, const std::byte* from) = 0;
  virtual void nudge(const Nudge& nudge) = 0;
  virtual void read(void* to, const Region& from) = 0;
  virtual std::vector<Difference> compare(const std::vector<Comparison>& comparisons) = 0;

  // When it ends, the streams' attributes and the cache's settings are put back as they are now.
  virtual Undo keep_settings() = 0;
  virtual MemoryUse memory_use() = 0;
  // Whether it was opened to time graphs, and they have since become slower in this process.
  virtual bool has_slowed_graphs() { return false; }

  // Runs an action that queues work, and waits until the device is idle.
  virtual void run(const Action& action) = 0;
  // The same, but it need not wait.
  virtual void queue(const Action& action) { run(action); }
  [[nodiscard]] virtual Stream main_stream() const = 0;
  // Only within an action. The stream starts where the action started, and is joined when it ends.
  virtual Stream side_stream(uint32_t index) = 0;
  virtual void order(Stream earlier, Stream later) = 0;

  // With no PTX, the emulator skips the case instead.
  virtual std::unique_ptr<LoadedKernel> load(const DeviceCode& code, const std::string& symbol) = 0;

  // Runs an action under the hardware's counters, and gives the counter metrics and these `further` ones. The emulator
  // has its trace instead, and does nothing. Throws CountersRefused.
  virtual Metrics count(const std::vector<std::string>& further, const Action& action) = 0;
  // Runs `launch` many times under the GPU's profiler, each time after `restore` and with the cache made so. It works
  // once, on a GPU that was opened with `is_profiled`. Throws CountersRefused.
  virtual ProfiledLaunch profile(Cache /*cache*/, const Action& /*restore*/, const Action& /*launch*/) {
    throw CountersRefused("only a GPU has a profiler");
  }
  // Marks the work that an attached profiler should look at.
  virtual void set_profiling(bool on) = 0;
  // A GPU has the first, and the emulator the second. The other is null.
  virtual Timer* timer() = 0;
  virtual Tracer* tracer() = 0;
};

// There is no such device, or it cannot start.
class NoDevice : public UserError {
 public:
  using UserError::UserError;
};

struct DeviceChoice {
  DeviceKind kind = DeviceKind::cuda;
  int ordinal = 0;
  // With none, its memory is not padded to be moved, and no stream is tried out: both would hinder a sanitizer or
  // profiler.
  std::optional<TimerKind> timer = TimerKind::events;
  bool is_profiled = false;
};

}  // namespace warpsweep
