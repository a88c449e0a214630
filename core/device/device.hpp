// What the runner needs of a device: memory, streams and kernels. A failure throws CaseEnded.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "device/comparison.hpp"
#include "device/rewrite.hpp"
#include "device/seen_launch.hpp"
#include "device/tensor_map.hpp"
#include "device/timer.hpp"
#include "model/error.hpp"
#include "model/manifest.hpp"
#include "model/record.hpp"
#include "system/undo.hpp"

namespace warpsweep {

struct DeviceLimits {
  Dim3 block, grid;
  uint64_t threads_per_block = 0;
  uint64_t shared_bytes_per_block = 0;
  uint64_t threads_per_sm = 0;
  uint64_t blocks_per_sm = 0;
  uint64_t registers_per_sm = 0;
};

// Returns the joules that the card has used so far. The count rises in steps, and any thread may read it.
using EnergyCounter = std::function<double()>;

// Device memory, in bytes. `used` is only approximate, but its growth shows a leak.
struct MemoryUse {
  int64_t used = 0, total = 0;
};

// A plugin's __device__ variable.
struct DeviceVariable {
  std::string name;  // May be mangled.
  Region region;
};

// The emulator's view of each memory access that a kernel makes. A GPU has no such view.
class Tracer {
 public:
  virtual ~Tracer() = default;
  [[nodiscard]] virtual const ws_emulator* services() const = 0;
  // Lets kernels touch this part of an allocation, until the allocation is freed. Findings call the region `label`.
  virtual void expose(const Region& region, const std::string& label, uint64_t element_bytes, BufferUse use) = 0;
  // A buffer or a launch that could not be emulated in `seconds` is refused at once. This also limits each launch.
  virtual void limit_case_to(double seconds) = 0;
  // A launch is stopped early if its pace shows that it would take longer than `seconds`.
  virtual void limit_launches_to(double seconds) = 0;
  // While this is on, a launch runs only a few blocks from its grid's corners, and buffers may be far larger.
  virtual void sample_blocks(bool is_on) = 0;
  // The listener hears at once why a call from a plugin has failed, since code that ignores the error may then crash.
  virtual void tell_of_failures(std::function<void(const CaseEnded&)> listener) = 0;
  // Returns the trace of the launches since the last call.
  virtual Trace take_trace() = 0;
  // The notes on all launches so far, also on one that a fault stopped. The caller clears them.
  virtual Notes& notes() = 0;
};

struct KernelLaunch {
  Dim3 grid, block;
  uint64_t shared_bytes = 0;
  std::vector<std::string> arguments{};  // The bytes of each. The kernel ignores any beyond its parameter's size.
  bool is_cooperative = false;
  std::optional<Dim3> cluster{};  // Empty for a kernel that has none, or whose own is in its code.
};

inline std::string word_argument(uint64_t word) { return {reinterpret_cast<const char*>(&word), sizeof word}; }

// Skips the case if the launch is cooperative, and has more blocks than can run at once.
void require_cooperative_grid_fits(const KernelLaunch& launch, uint64_t resident_blocks);

// The compiled form of one source file. A GPU loads the cubin, and the emulator loads the PTX.
struct DeviceCode {
  std::string cubin, ptx;
  std::string ptx_file;  // The file that messages name for an instruction, if the PTX has no source lines.
};

// A kernel that the runner loaded from DeviceCode. The code is unloaded when this object is destroyed.
class LoadedKernel {
 public:
  virtual ~LoadedKernel() = default;
  // Finds a variable in the kernel's own module. Empty if the module has no such symbol.
  virtual std::optional<Region> variable(const std::string& symbol) = 0;
  // Returns the kernel's resources and occupancy for `launch`. Also raises the kernel's limit on dynamic shared memory
  // to what `launch` asks for, if the device allows that much.
  virtual ws_kernel facts(const KernelLaunch& launch) = 0;
  // Skips the case if a cooperative grid is too large, or the grid does not suit the cluster.
  virtual void require_groups_fit(const KernelLaunch& launch, uint64_t blocks_per_sm) = 0;
  virtual void queue(const KernelLaunch& launch, Stream stream) = 0;
};

// A cubin with other builds of some of a launch's kernels, under the same names.
struct Replacement {
  std::string cubin;
  std::vector<std::string> variables;  // The names of its __device__ and __constant__ variables.
};

// Runs launches with their kernels replaced. The new kernels see the old ones' variables.
class KernelSwap {
 public:
  virtual ~KernelSwap() = default;
  // Like Device::run. Throws CannotWatch.
  virtual void run(const Action& launch) = 0;
};

constexpr uint64_t buffer_alignment = 256;  // That of cudaMalloc, which kernels may rely on.

// Whole pages of device memory, with unmapped addresses on both sides.
struct FencedMemory {
  Allocation memory;
  uint64_t bytes = 0;

  // Where a buffer of `size` bytes starts, if it lies as near the fence as its alignment allows.
  [[nodiscard]] uint64_t offset_against(Fence fence, uint64_t size) const {
    return fence == Fence::start ? 0 : (bytes - size) / buffer_alignment * buffer_alignment;
  }
};

// The hardware's counters cannot be read for this case. The case's other results still stand.
class CountersRefused : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// The counters cannot be read for any case, for lack of CUPTI or of permission.
class CountersUnavailable : public CountersRefused {
 public:
  using CountersRefused::CountersRefused;
};

struct ProfiledLaunch {
  Profile profile;
  std::vector<Access> accesses;
};

// A GPU or the emulator, behind one interface so that the same code verifies a case on both. Work is queued on the main
// stream, so a call may return before its work is done.
class Device {
 public:
  virtual ~Device() = default;

  [[nodiscard]] virtual const DeviceInfo& info() const = 0;
  [[nodiscard]] virtual const DeviceLimits& limits() const = 0;
  [[nodiscard]] virtual int ordinal() const = 0;
  // The peak bandwidth of the link to the host, in bytes a second each way. 0 if unknown.
  virtual double peak_link_bandwidth() = 0;

  // Empty if the device has no energy counter.
  virtual EnergyCounter energy_counter() { return {}; }

  // The memory operations below take effect in order with the work on the main stream.
  virtual Allocation allocate(MemoryKind space, uint64_t bytes) = 0;
  // Allocates a benchmark's own buffer, whose physical pages Timer::move_buffers may change.
  virtual Allocation allocate_buffer(MemoryKind space, uint64_t bytes) { return allocate(space, bytes); }
  // Allocates at least `bytes`. Skips the case if the device cannot do that.
  virtual FencedMemory allocate_fenced(uint64_t /*bytes*/) { throw CaseEnded(Status::skipped, "only a GPU has pages"); }
  virtual void generate(const Region& region, uint64_t element_bytes, const Generator& generator) = 0;
  virtual void fill(const Region& region, uint8_t byte) = 0;
  // Like `fill`, but the host does not wait for pinned memory to be filled, and so must not write to it meanwhile.
  virtual void queue_fill(const Region& region, uint8_t byte) { fill(region, byte); }
  virtual void copy(const Region& to, const std::byte* from) = 0;
  virtual void rewrite(const Rewrite& rewrite) = 0;
  virtual void read(void* to, const Region& from) = 0;
  virtual std::vector<Difference> compare(const std::vector<Comparison>& comparisons) = 0;

  // Saves the streams' attributes and the cache's settings. Destroying the Undo puts them back.
  virtual Undo keep_settings() = 0;
  virtual MemoryUse memory_use() = 0;
  // True if the device was opened to time graphs, and graphs have since become slower in this process.
  virtual bool has_slowed_graphs() { return false; }

  // Runs an action that queues work, and waits until the device is idle.
  virtual void run(const Action& action) = 0;
  // Like `run`, but may return before the work is done.
  virtual void queue(const Action& action) { run(action); }
  // Waits for the work that is on the main stream. It may be called within an action.
  virtual void wait() const {}
  [[nodiscard]] virtual Stream main_stream() const = 0;
  // Call only within an action. The side stream forks from where the action started, and is joined at the action's end.
  virtual Stream side_stream(uint32_t index) = 0;
  virtual void order(Stream earlier, Stream later) = 0;

  // The bytes that a kernel takes for the map. Empty if the device refuses the map.
  virtual std::string encode(const TensorMap& map) = 0;

  // The emulator skips the case if `code` has no PTX.
  virtual std::unique_ptr<LoadedKernel> load(const DeviceCode& code, const std::string& symbol) = 0;
  // Like `run`, and notes what the launch does in `seen`, also if the launch throws. Watching takes time, and may
  // delay kernels. Throws CannotWatch before it runs anything.
  virtual void watch(const Action& launch, SeenLaunch& seen) = 0;
  // Throws CannotWatch.
  virtual std::unique_ptr<KernelSwap> swap_kernels(const std::vector<Replacement>& /*replacements*/) {
    throw CannotWatch("only a GPU's kernels can be replaced");
  }

  // Runs an action under the hardware's counters, and returns the usual counter metrics and the `further` ones. The
  // emulator does nothing here, since its trace has the counts. Throws CountersRefused.
  virtual Metrics count(const std::vector<std::string>& further, const Action& action) = 0;
  // Runs `launch` many times under the GPU's profiler. Before each, calls `restore` and puts L2 in the state `cache`.
  // Works only once, and only on a GPU that was opened with `is_profiled`. Throws CountersRefused.
  virtual ProfiledLaunch profile(Cache /*cache*/, const Action& /*restore*/, const Action& /*launch*/) {
    throw CountersRefused("only a GPU has a profiler");
  }
  // Marks the work that an attached profiler should look at.
  virtual void set_profiling(bool on) = 0;
  // A GPU has only a timer, and the emulator has only a tracer. The missing one is null.
  virtual Timer* timer() = 0;
  virtual Tracer* tracer() = 0;
};

inline std::string read_bytes(Device& device, const Region& region) {
  std::string bytes(region.size, '\0');
  device.read(bytes.data(), region);
  return bytes;
}

// The bytes of the comparison's number in element `index` of `region`, which is laid out like the compared one.
inline std::string read_number(Device& device, const Comparison& comparison, const Region& region, uint64_t index) {
  return read_bytes(device,
                    region.part(index * comparison.element_bytes + comparison.number_offset, comparison.number->bytes));
}

// The device that was asked for does not exist, or cannot start.
class NoDevice : public UserError {
 public:
  using UserError::UserError;
};

struct DeviceChoice {
  DeviceKind kind = DeviceKind::cuda;
  int ordinal = 0;
  // With no timer, buffers are not padded for moving, and there is no search for the quickest stream. Both would hinder
  // a sanitizer or profiler.
  std::optional<TimerKind> timer = TimerKind::events;
  bool is_profiled = false;
};

}  // namespace warpsweep
