// A spec's sweeps, checked against the benchmarks that they name.
#pragma once

#include "plan/space.hpp"

namespace warpsweep {

// The spec and the plugins must outlive it, and the plugins its spaces. It throws a UserError for a mistake.
class Sweeps {
 public:
  Sweeps(const Spec& spec, const std::vector<Plugin>& plugins, DeviceKind kind);

  // For each sweep.
  [[nodiscard]] const std::vector<const Benchmark*>& benchmarks() const { return benchmarks_; }
  // Each with only the benchmarks that are swept.
  [[nodiscard]] std::vector<Plugin> used_plugins() const;
  // With the axes that --set and `emulator` replace.
  [[nodiscard]] Sweep sweep(size_t index) const;
  // One for each variant of each sweep, in the spec's order. With pinned cases, one for each of those.
  void for_each_space(const std::function<void(Space)>& visit) const;

 private:
  const Spec* spec_;
  const std::vector<Plugin>* plugins_;
  DeviceKind kind_;
  std::vector<const Benchmark*> benchmarks_;
  std::vector<SharedExpression> shared_conditions_;
};

}  // namespace warpsweep
