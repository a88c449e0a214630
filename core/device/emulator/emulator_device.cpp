#include "device/emulator/emulator_device.hpp"

#include <algorithm>
#include <cstring>

#include "device/emulator/engine.hpp"

namespace warpsweep::emulator {
namespace {

// All its memory is the host's, and all work is done by the time that it has been issued.
class EmulatorDevice final : public Device {
 public:
  [[nodiscard]] const DeviceInfo& info() const override { return info_; }
  [[nodiscard]] const DeviceLimits& limits() const override { return limits_; }
  [[nodiscard]] int ordinal() const override { return 0; }
  double peak_link_bandwidth() override { return 0; }

  Allocation allocate(MemoryKind /*space*/, uint64_t bytes) override { return engine_.allocate(bytes); }
  void generate(const Region& region, uint64_t element_bytes, const Generator& generator) override {
    // The generator is the plugin's host code, which may not touch device memory.
    const Allocation staging = allocate_on_host(region.size + 1);
    generate_on_host({staging.get(), region.size}, element_bytes, generator);
    copy(region, staging.get());
  }
  void fill(const Region& region, uint8_t byte) override { std::memset(region.data, byte, region.size); }
  void copy(const Region& to, const std::byte* from) override { std::memcpy(to.data, from, to.size); }
  void nudge(const Nudge& nudge) override { nudge_on_host(nudge); }
  void read(void* to, const Region& from) override { std::memcpy(to, from.data, from.size); }
  std::vector<Difference> compare(const std::vector<Comparison>& comparisons) override {
    std::vector<Difference> differences(comparisons.size());
    std::ranges::transform(comparisons, differences.begin(), compare_on_host);
    return differences;
  }

  Undo keep_settings() override { return {}; }
  MemoryUse memory_use() override { return {.used = static_cast<int64_t>(engine_.allocated_bytes())}; }

  // The plugin learns only that a launch failed. The reason is the engine's, whatever the plugin made of it.
  void run(const Action& action) override {
    try {
      action();
    } catch (const CaseEnded&) {
      engine_.rethrow_failure();
      throw;
    }
    engine_.rethrow_failure();
  }
  [[nodiscard]] Stream main_stream() const override { return nullptr; }
  Stream side_stream(uint32_t /*index*/) override { return nullptr; }
  void order(Stream /*earlier*/, Stream /*later*/) override {}

  std::unique_ptr<LoadedKernel> load(const std::string& /*cubin*/, const std::string& /*symbol*/) override {
    throw CaseEnded(Status::skipped, gpu_only_message);
  }

  Metrics count(const std::vector<std::string>& /*further*/, const Action& /*action*/) override { return {}; }
  void set_profiling(bool /*on*/) override {}
  Timer* timer() override { return nullptr; }
  Tracer* tracer() override { return &engine_; }

 private:
  // Few multiprocessors, so that a grid given in `sms` stays small. The limits are an H100's.
  DeviceInfo info_{.kind = DeviceKind::emulator, .name = "the emulator", .sms = 4};
  DeviceLimits limits_{.block = {most_block_threads, most_block_threads, 64},
                       .grid = {2147483647, 65535, 65535},
                       .threads_per_block = most_block_threads,
                       .shared_bytes_per_block = most_shared_bytes};
  Engine engine_;
};

}  // namespace
}  // namespace warpsweep::emulator

std::unique_ptr<warpsweep::Device> warpsweep::open_emulator() { return std::make_unique<emulator::EmulatorDevice>(); }
