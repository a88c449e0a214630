#include "described/call/call_variant.hpp"

#include <fmt/format.h>

#include "build/source.hpp"
#include "described/call/call_code.hpp"
#include "described/call/launch_hash.hpp"
#include "described/call/passing.hpp"
#include "described/call/unfilled_constants.hpp"
#include "described/launch.hpp"
#include "described/variables.hpp"
#include "model/text.hpp"
#include "registry/abi_support.hpp"

namespace warpsweep {
namespace {

const Location& place_of_source(const CaseValues& values) {
  const std::optional<Text>& own = values.variant().source;
  return own ? own->where : values.described().description.sources.front().where;
}

ObjectFile open_cubin(const CaseValues& values, const std::string& bytes) {
  try {
    ObjectFile cubin(bytes);
    if (!cubin.is_cubin()) throw UserError("it holds the host's code; make a cubin with nvcc -cubin");
    return cubin;
  } catch (const UserError& error) {
    place_of_source(values).fail(fmt::format("cannot use {}: {}", shown_path(values.source()), error.what()));
  }
}

// With -rdc=true, a call of a function that nothing defines is left to a linker, and there is none.
void require_linked(const CaseValues& values, const ObjectFile& cubin) {
  for (const std::string& symbol : cubin.undefined_functions()) {
    const bool is_drivers = contains(std::array{"vprintf", "malloc", "free"}, symbol) || symbol.starts_with("__") ||
                            symbol.starts_with("cuda") || symbol.starts_with("cnp");
    if (is_drivers) continue;
    place_of_source(values).fail(
        fmt::format("{} calls `{}`, and does not define it; list the file that does under `source`",
                    shown_path(values.source()), demangled(symbol)));
  }
}

class PreparedCall final : public PreparedVariant {
 public:
  explicit PreparedCall(const CaseOnDevice& setting) {
    const auto& [provider, values, regions, setup] = setting;
    launch_ = {to_dim3(setup.launch->grid), to_dim3(setup.launch->block), setup.launch->shared_bytes};
    launch_.is_cooperative = values.variant().is_cooperative;
    launch_.cluster = cluster_of(values);

    const DeviceCode code = provider.code_from(kernel_recipe(values, architecture_of(provider.device->info())));
    const ObjectFile object(code.cubin);
    const BuiltKernel kernel = find_kernel(values, object);
    const std::vector<PassedArgument> arguments = pass_arguments(values, kernel);
    kernel_ = provider.device->load(code, kernel.symbol);
    const std::map<std::string, Region> places =
        connect_variables(setting, object.variables(), std::bind_front(&LoadedKernel::variable, kernel_.get()));
    for (const PassedArgument& argument : arguments)
      launch_.arguments.push_back(linked_bytes(argument, places, *provider.device));
  }

  void run(const ws_launch& launch) override {
    if (launch.announce != nullptr) {
      const ws_kernel facts = kernel_->facts(launch_);
      call_plugin(launch.announce, launch.self, &facts);
      kernel_->require_groups_fit(launch_, facts.blocks_per_sm);
    }
    kernel_->queue(launch_, launch.stream);
  }

 private:
  KernelLaunch launch_;
  std::unique_ptr<LoadedKernel> kernel_;
};

class CallKind final : public VariantKind {
 public:
  [[nodiscard]] Recipe recipe(const CaseValues& values, const std::string& architecture) const override {
    return kernel_recipe(values, architecture);
  }

  void blame_spec(const CaseValues& values, const Build& build) const override { blame_call(values, build); }

  void check(const CaseValues& values, const std::string& binary) const override {
    const ObjectFile cubin = open_cubin(values, binary);
    require_linked(values, cubin);
    check_symbols(values, cubin.variables());
    pass_arguments(values, find_kernel(values, cubin));
  }

  [[nodiscard]] std::unique_ptr<PreparedVariant> prepare(const CaseOnDevice& setting) const override {
    return std::make_unique<PreparedCall>(setting);
  }

  void complete(const DescribedProvider& provider, const Case& which, bool is_stored, Outcome& outcome) const override {
    outcome.kernel = kernel_text({*provider.described, provider.with_every_macro(which)});
    if (is_stored && !which.knobs.empty()) outcome.launch_hash = hash_of_launch(provider, which, outcome);
  }

  [[nodiscard]] std::string unfilled_constant(const DescribedProvider& provider, const Case& which) const override {
    return unfilled_constant_text(provider, which);
  }
};

}  // namespace

const VariantKind& call_kind() {
  static const CallKind kind;
  return kind;
}

}  // namespace warpsweep
