#include "emulator/emulator_device.hpp"

#include <algorithm>

#include "emulator/ptx_kernels.hpp"
#include "model/text.hpp"

namespace warpsweep::emulator {
namespace {

// The emulator as a Device. All memory is host memory, and all work finishes before the call that issues it returns.
class EmulatorDevice final : public Device {
 public:
  [[nodiscard]] const DeviceInfo& info() const override { return info_; }
  [[nodiscard]] const DeviceLimits& limits() const override { return limits_; }
  [[nodiscard]] int ordinal() const override { return 0; }
  double peak_link_bandwidth() override { return 0; }

  Allocation allocate(MemoryKind /*space*/, uint64_t bytes) override { return emulator_.allocate(bytes); }
  void generate(const Region& region, uint64_t element_bytes, const Generator& generator) override {
    // The generator is the plugin's host code, which may not touch device memory.
    const Allocation staging = allocate_in_large_pages(region.size + 1);
    generate_on_host({staging.get(), region.size}, element_bytes, generator);
    copy(region, staging.get());
  }
  void fill(const Region& region, uint8_t byte) override {
    const Undo lowered = emulator_.guard().lower();
    fill_on_host(region, byte);
  }
  void copy(const Region& to, const std::byte* from) override {
    const Undo lowered = emulator_.guard().lower();
    copy_on_host(to, from);
  }
  void rewrite(const Rewrite& rewrite) override {
    const Undo lowered = emulator_.guard().lower();
    rewrite_on_host(rewrite);
  }
  void read(void* to, const Region& from) override { copy({static_cast<std::byte*>(to), from.size}, from.data); }
  std::vector<Difference> compare(const std::vector<Comparison>& comparisons) override {
    const Undo lowered = emulator_.guard().lower();
    return transformed(comparisons, compare_on_host);
  }

  Undo keep_settings() override { return {}; }
  MemoryUse memory_use() override { return {.used = static_cast<int64_t>(emulator_.allocated_bytes())}; }

  void run(const Action& action) override { emulator_.run(action); }
  void watch(const Action& launch, SeenLaunch& seen) override {
    const Undo watching = emulator_.watch(seen);
    run(launch);
  }
  [[nodiscard]] Stream main_stream() const override { return handle_of(this); }
  Stream side_stream(uint32_t index) override { return handle_of(&side_streams_[index]); }
  void order(Stream earlier, Stream later) override { emulator_.history().order(earlier, later); }

  std::string encode(const TensorMap& map) override {
    const std::optional<ws_tensor_map> form = emulated_form(map);
    if (!form) return "";
    std::string bytes(tensor_map_bytes, '\0');
    std::memcpy(bytes.data(), &*form, sizeof *form);
    return bytes;
  }
  std::unique_ptr<LoadedKernel> load(const DeviceCode& code, const std::string& symbol) override {
    return load_ptx_kernel(emulator_, code, symbol);
  }

  Metrics count(const std::vector<std::string>& /*further*/, const Action& /*action*/) override { return {}; }
  void set_profiling(bool /*on*/) override {}
  Timer* timer() override { return nullptr; }
  Tracer* tracer() override { return &emulator_; }

 private:
  // A stream's handle is only a unique address.
  static Stream handle_of(const void* owned) { return static_cast<Stream>(const_cast<void*>(owned)); }

  std::map<uint32_t, char> side_streams_;
  DeviceInfo info_{.kind = DeviceKind::emulator, .name = "the emulator", .sms = emulated_sms};
  // The limits of an H100.
  DeviceLimits limits_{.block = {most_block_threads, most_block_threads, 64},
                       .grid = {2147483647, 65535, 65535},
                       .threads_per_block = most_block_threads,
                       .shared_bytes_per_block = most_shared_bytes};
  Emulator emulator_;
};

}  // namespace
}  // namespace warpsweep::emulator

std::unique_ptr<warpsweep::Device> warpsweep::open_emulator() { return std::make_unique<emulator::EmulatorDevice>(); }
