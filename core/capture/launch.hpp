// What a capture learns from the program: its kernels, and the launch at which it has paused.
#pragma once

#include "device/device.hpp"

namespace warpsweep::capture {

// Addresses in the program.
struct Range {
  uint64_t begin = 0, end = 0;

  [[nodiscard]] uint64_t bytes() const { return empty() ? 0 : end - begin; }
  [[nodiscard]] bool empty() const { return end <= begin; }
  [[nodiscard]] bool holds(uint64_t address) const { return address >= begin && address < end; }
  [[nodiscard]] Range within(const Range& other) const {
    return {std::max(begin, other.begin), std::min(end, other.end)};
  }
  // The smallest range that holds both.
  [[nodiscard]] Range with(const Range& other) const {
    return empty() ? other : other.empty() ? *this : Range{std::min(begin, other.begin), std::max(end, other.end)};
  }
  // The whole elements of `array` that hold this range.
  [[nodiscard]] Range in_whole(uint64_t element_bytes, const Range& array) const {
    const auto down = [&](uint64_t address) { return address - (address - array.begin) % element_bytes; };
    return empty() ? *this : Range{down(begin), down(end + element_bytes - 1)}.within(array);
  }
  auto operator<=>(const Range&) const = default;
};

struct ProgramAllocation {
  enum class Place { device, host, other_gpu };

  Range range;
  Place place = Place::device;
};

// A tensor map that lies `offset` bytes into an argument.
struct PlacedMap {
  size_t argument = 0;
  uint64_t offset = 0;
  TensorMap map;
};

struct PausedLaunch {
  std::string symbol;
  DeviceCode code;  // Of the kernel's whole module.
  KernelLaunch launch;
  std::vector<PlacedMap> maps{};
  std::vector<ProgramAllocation> allocations{};  // All that the program holds, by address.
  bool has_textures = false;                     // The program has made a texture or a surface.
  int ordinal = 0;
  std::map<std::string, std::string> numbering{};  // The program's environment variables that number the GPUs.
};

inline constexpr std::array numbering_variables{"CUDA_VISIBLE_DEVICES", "CUDA_DEVICE_ORDER"};

// The launches of one kernel in one shape.
struct ShapeTally {
  std::string symbol;
  Dim3 grid, block;
  uint64_t launches = 0, launches_in_graphs = 0, nanoseconds = 0;
  uint64_t first_launch = 0;  // Its number among the kernel's launches outside graphs, from 1. 0 if there is none.
};

// The launch cannot be captured. The message says why.
class Refusal : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// The program's memory, while the program waits at the launch. The functions throw a Refusal.
class PausedProgram {
 public:
  static constexpr uint64_t most_bytes = 16 << 20;

  virtual ~PausedProgram() = default;

  // Up to `most_bytes`, which last until the next call. What lies between allocations reads as 0.
  virtual std::string_view read(const Range& range) = 0;
  // Where a variable of the kernel's module lies. Empty if the driver does not know the symbol.
  virtual Range variable(const std::string& symbol) = 0;
  // Lets the launch run. From then on, `read` gives what the launch left.
  virtual void launch() = 0;
};

// Calls `visit` on successive parts of the range, each of at most PausedProgram::most_bytes. All but the last part are
// a multiple of `unit`.
template <class Visit>
void for_each_part(const Range& range, uint64_t unit, const Visit& visit) {
  const uint64_t step = PausedProgram::most_bytes / unit * unit;
  for (uint64_t at = range.begin; at < range.end; at += step) visit(Range{at, std::min(at + step, range.end)});
}

}  // namespace warpsweep::capture
