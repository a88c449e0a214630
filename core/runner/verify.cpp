#include "runner/verify.hpp"

#include <fmt/format.h>

#include "model/text.hpp"
#include "registry/abi_support.hpp"
#include "runner/tolerances.hpp"

namespace warpsweep {

void require_judges(const Scope& scope) {
  if (scope.unverified()) return;
  const auto refuse = [](const std::string& problem) {
    throw CaseEnded(Status::failed, problem + "; call expect() or check() in setup, or opt out with unverified()");
  };
  bool has_result = false;
  for (const Buffer* buffer : scope.buffers()) {
    has_result |= buffer->is_result();
    if (buffer->is_result() && !scope.judges(*buffer)) refuse("nothing checks " + buffer->spec().label);
  }
  if (!has_result) refuse("the benchmark has no output to check");
}

std::vector<std::string> tolerance_warnings(const Scope& scope) {
  std::vector<std::string> warnings;
  for (const Expectation* expectation : scope.expectations()) {
    const auto wide = std::ranges::find_if(expectation->parts(), &Expectation::Part::is_too_wide);
    if (wide == expectation->parts().end()) continue;
    warnings.push_back(
        fmt::format("the tolerance is so wide that much of {} could be anything: {}; narrow it, or "
                    "choose inputs that spread the values out",
                    expectation->buffer().spec().label, sdk_text(wide->comparison.tolerance)));
  }
  return warnings;
}

std::vector<Poison> later_poisons(const Scope& scope) {
  // A buffer this small is likely to be a reduction's, and costs nothing to check once more.
  constexpr uint64_t few_elements = 256;
  std::vector<Poison> poisons{Poison::very_large};
  const auto add = [&](Poison poison) {
    if (!contains(poisons, poison)) poisons.push_back(poison);
  };
  for (const Buffer* buffer : scope.buffers()) {
    const BufferSpec& spec = buffer->spec();
    if (spec.role != BufferRole::output && spec.role != BufferRole::scratch) continue;
    if (spec.has_reals() || spec.count <= few_elements) add(Poison::very_negative);
    if (!spec.has_reals() || spec.count <= few_elements) add(Poison::zeros);
  }
  return poisons;
}

void poison(const Scope& scope, BufferRole role, Poison poison) {
  for (const Buffer* buffer : scope.buffers()) {
    if (buffer->spec().role == role) buffer->poison(poison);
  }
}

void verify_unharmed(Device& device, const Scope& scope) {
  std::vector<Inspection> inspections;
  for (const Buffer* buffer : scope.buffers()) buffer->add_inspections(inspections);
  std::vector<Comparison> comparisons(inspections.size());
  std::ranges::transform(inspections, comparisons.begin(), &Inspection::comparison);
  const std::vector<Difference> differences = device.compare(comparisons);
  for (size_t i = 0; i < differences.size(); ++i) {
    if (differences[i].first) throw CaseEnded(Status::wrong, inspections[i].explain(*differences[i].first));
  }
}

double verify_expectations(Device& device, const Scope& scope, std::optional<Poison> poison) {
  const std::vector<const Expectation*> expectations = scope.expectations();
  std::vector<Comparison> comparisons;
  for (const Expectation* expectation : expectations) {
    for (const Expectation::Part& part : expectation->parts()) comparisons.push_back(part.comparison);
  }
  const std::vector<Difference> differences = device.compare(comparisons);
  auto difference = differences.begin();
  double worst = 0;
  std::string message;
  for (const Expectation* expectation : expectations) {
    const Expectation::Part* first_part = nullptr;
    uint64_t first = UINT64_MAX;
    for (const Expectation::Part& part : expectation->parts()) {
      const Difference& found = *difference++;
      worst = std::max<double>(worst, found.first && part.comparison.real == nullptr ? HUGE_VALF : found.worst);
      if (found.first.value_or(UINT64_MAX) >= first) continue;
      first = *found.first;
      first_part = &part;
    }
    if (message.empty() && first_part != nullptr) message = expectation->explain(*first_part, first, poison);
  }
  if (message.empty()) return worst;

  const std::optional<Tolerance> needed = tolerance_for_rounding(device, expectations);
  if (needed) {
    message += fmt::format(
        "; every error is of rounding's size, so if you accept them add `measure: {{tolerance: {}}}` to the spec, or "
        "give expect() {}",
        spec_text(*needed), sdk_text(*needed));
  }
  throw WrongResult(message, worst, needed.has_value());
}

void run_own_checks(Device& device, const Scope& scope, const ws_launch& launch) {
  for (const OwnCheck* check : scope.checks()) run_probe(device, check->probe, launch);
}

double run_probe(Device& device, const Probe& probe, const ws_launch& launch) {
  double value = 0;
  device.run([&] { call_plugin(probe.function, probe.closure, &launch, &value); });
  return value;
}

}  // namespace warpsweep
