#include "described/code/code_variant.hpp"

#include "described/code/cpu_code.hpp"
#include "described/code/library_code.hpp"
#include "described/code/loaded_code.hpp"
#include "described/variables.hpp"

namespace warpsweep {
namespace {

class PreparedLauncher final : public PreparedVariant {
 public:
  explicit PreparedLauncher(const CaseOnDevice& setting) : code_(library_of(setting), *setting.setup.launch->device) {
    std::vector<VariableSymbol> variables;
    std::map<std::string, std::optional<Region>> places;
    for (const auto& [name, data, bytes, is_constant] : code_.variables()) {
      variables.push_back({name, bytes, is_constant != 0});
      places[name] = Region{static_cast<std::byte*>(data), bytes};
    }
    const std::map<std::string, Region> regions =
        connect_variables(setting, variables, [&](const std::string& symbol) { return places[symbol]; });

    // `prepare` may read the inputs on any stream.
    setting.provider.device->wait();
    const ws_launch& launch = *setting.setup.launch;
    const auto address_of = [&](const BufferDescription& buffer) -> void* { return regions.at(buffer.name).data; };
    code_.prepare(&setting.setup, words_for(setting.values, setting.values.variant().code,
                                            {address_of, launch.stream, to_dim3(launch.grid), to_dim3(launch.block)}));
  }

  void run(const ws_launch& launch) override { code_.run(launch.announce == nullptr); }
  void release() override { code_.release(); }

 private:
  static std::string library_of(const CaseOnDevice& setting) {
    const std::string architecture = architecture_of(setting.provider.device->info());
    return setting.provider.code_from(library_recipe(setting.values, setting.values.variant().code, architecture))
        .cubin;
  }

  LoadedCode code_;
};

// A launch copies the buffers to the host, and the results back.
class PreparedCpuReference final : public PreparedVariant {
 public:
  explicit PreparedCpuReference(const CaseOnDevice& setting)
      : provider_(&setting.provider), values_(&setting.values), regions_(&setting.regions) {}

  void run(const ws_launch& launch) override {
    Device& device = *provider_->device;
    std::vector<CpuBuffer> copies;
    for (const BufferDescription* buffer : buffers_given(values_->described(), values_->variant()))
      device.read(copies.emplace_back(cpu_buffer_for(*values_, *buffer)).data, regions_->at(buffer->name));
    run_on_cpu(*provider_, *values_, values_->variant().code, *launch.device, 0, copies);
    for (const CpuBuffer& copy : copies) {
      if (copy.description->is_result())
        device.generate(regions_->at(copy.description->name), copy.element_bytes, copy.contents());
    }
  }

 private:
  const DescribedProvider* provider_;
  const CaseValues* values_;
  const std::map<std::string, Region>* regions_;
};

class CodeKind final : public VariantKind {
 public:
  [[nodiscard]] Recipe recipe(const CaseValues& values, const std::string& architecture) const override {
    return library_recipe(values, values.variant().code, architecture);
  }

  void blame_spec(const CaseValues& values, const Build& build) const override {
    blame_code(values.variant().code, build);
  }

  void check(const CaseValues& values, const std::string& /*binary*/) const override { check_symbols(values, {}); }

  [[nodiscard]] std::unique_ptr<PreparedVariant> prepare(const CaseOnDevice& setting) const override {
    if (setting.values.variant().kind == VariantDescription::Kind::cpu)
      return std::make_unique<PreparedCpuReference>(setting);
    return std::make_unique<PreparedLauncher>(setting);
  }
};

}  // namespace

const VariantKind& code_kind() {
  static const CodeKind kind;
  return kind;
}

}  // namespace warpsweep
