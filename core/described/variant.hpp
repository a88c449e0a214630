// What differs between the kinds of a described variant: how each is built, checked, prepared and run.
#pragma once

#include "described/provider.hpp"

namespace warpsweep {

// A case whose buffers are on the device. All of this outlives the PreparedVariant, but for `setup`.
struct CaseOnDevice {
  const DescribedProvider& provider;
  const CaseValues& values;
  const std::map<std::string, Region>& regions;  // By the buffer's name.
  const ws_setup& setup;
};

// One case's code, loaded and ready for its launches.
class PreparedVariant {
 public:
  virtual ~PreparedVariant() = default;

  virtual void run(const ws_launch& launch) = 0;
  virtual void release() {}
};

// The functions throw a UserError that points into the spec.
class VariantKind {
 public:
  virtual ~VariantKind() = default;

  // An empty `architecture` means the emulator.
  [[nodiscard]] virtual Recipe recipe(const CaseValues& values, const std::string& architecture) const = 0;
  // Throws if a build failed through the spec, and not through the source.
  virtual void blame_spec(const CaseValues& values, const Build& build) const = 0;
  // Checks what can be checked of the built `binary` with no GPU.
  virtual void check(const CaseValues& values, const std::string& binary) const = 0;
  [[nodiscard]] virtual std::unique_ptr<PreparedVariant> prepare(const CaseOnDevice& setting) const = 0;

  // Adds to a finished case's outcome what only the spec and the build can tell. A trial's outcome is not `is_stored`.
  virtual void complete(const DescribedProvider& /*provider*/, const Case& /*which*/, bool /*is_stored*/,
                        Outcome& /*outcome*/) const {}
  // Says which __constant__ the case reads though nothing fills it, and what to do about that. Empty if there is none.
  [[nodiscard]] virtual std::string unfilled_constant(const DescribedProvider& /*provider*/,
                                                      const Case& /*which*/) const {
    return "";
  }
  // What in the case's code may have made its last launch's result wrong. Empty if nothing stands out.
  [[nodiscard]] virtual std::string likely_cause(const DescribedProvider& provider, const Case& which) const {
    return unfilled_constant(provider, which);
  }
};

const VariantKind& kind_of(const VariantDescription& variant);

// Checks a case's grid, buffers and built `binary` with no GPU, and throws the UserError that running the case would
// throw. `gpu` may be null.
void check_case(const Described& described, const Case& which, const std::string& binary, const DeviceInfo* gpu);

}  // namespace warpsweep
