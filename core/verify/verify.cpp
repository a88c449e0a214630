#include "verify/verify.hpp"

#include "model/text.hpp"
#include "registry/abi_support.hpp"

namespace warpsweep {

void require_judges(const Fixture& fixture) {
  if (fixture.unverified()) return;
  const auto refuse = [](const std::string& problem) {
    throw CaseEnded(Status::failed, problem + "; call expect() or check() in setup, or opt out with unverified()");
  };
  bool has_result = false;
  for (const Buffer* buffer : fixture.buffers()) {
    has_result |= buffer->is_result();
    if (buffer->is_result() && !fixture.judges(*buffer)) refuse("nothing checks " + buffer->spec().label);
  }
  if (!has_result) refuse("the benchmark has no output to check");
}

std::vector<Poison> later_poisons(const Fixture& fixture) {
  // A buffer this small is likely to be a reduction's, and costs nothing to check once more.
  constexpr uint64_t few_elements = 256;
  std::vector<Poison> poisons{Poison::very_large};
  const auto add = [&](Poison poison) {
    if (!contains(poisons, poison)) poisons.push_back(poison);
  };
  for (const Buffer* buffer : fixture.buffers()) {
    const BufferSpec& spec = buffer->spec();
    if (spec.role != BufferRole::output && spec.role != BufferRole::scratch) continue;
    if (spec.has_reals() || spec.count <= few_elements) add(Poison::very_negative);
    if (!spec.has_reals() || spec.count <= few_elements) add(Poison::zeros);
  }
  return poisons;
}

void poison(const Fixture& fixture, BufferRole role, Poison poison) {
  for (const Buffer* buffer : fixture.buffers()) {
    if (buffer->spec().role == role) buffer->poison(poison);
  }
}

void verify_unharmed(Device& device, const Fixture& fixture) {
  std::vector<Inspection> inspections;
  for (const Buffer* buffer : fixture.buffers()) buffer->add_inspections(inspections);
  const std::vector<Difference> differences = device.compare(transformed(inspections, &Inspection::comparison));
  for (size_t i = 0; i < differences.size(); ++i) {
    if (differences[i].first)
      throw CaseEnded(Status::wrong, inspections[i].explain(*differences[i].first), inspections[i].cause);
  }
}

void run_own_checks(Device& device, const Fixture& fixture, const ws_launch& launch) {
  for (const OwnCheck* check : fixture.checks()) run_probe(device, check->probe, launch);
}

double run_probe(Device& device, const Probe& probe, const ws_launch& launch) {
  double value = 0;
  device.run([&] { call_plugin(probe.function, probe.closure, &launch, &value); });
  return value;
}

}  // namespace warpsweep
