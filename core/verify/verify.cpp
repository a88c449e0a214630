#include "verify/verify.hpp"

#include <fmt/format.h>

#include "model/text.hpp"
#include "registry/abi_support.hpp"
#include "verify/tolerances.hpp"

namespace warpsweep {
namespace {

struct Findings {
  double worst = 0;
  // The first wrong element of the first expectation that has one.
  const Expectation* expectation = nullptr;
  const Expectation::Part* part = nullptr;
  uint64_t offset = UINT64_MAX;
};

Findings findings_in(const Fixture& fixture, const std::vector<Difference>& differences) {
  Findings findings;
  auto difference = differences.begin();
  for (const Expectation* expectation : fixture.expectations()) {
    for (const Expectation::Part& part : expectation->parts()) {
      const Difference& found = *difference++;
      const bool has_no_size = found.first && part.comparison.real == nullptr;
      findings.worst = std::max<double>(findings.worst, has_no_size ? HUGE_VALF : found.worst);
      if (found.first &&
          (findings.part == nullptr || (findings.expectation == expectation && *found.first < findings.offset)))
        findings = {findings.worst, expectation, &part, *found.first};
    }
  }
  return findings;
}

}  // namespace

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

std::vector<std::string> tolerance_warnings(const Fixture& fixture) {
  std::vector<std::string> warnings;
  for (const Expectation* expectation : fixture.expectations()) {
    const auto wide = std::ranges::find_if(expectation->parts(), &Expectation::Part::is_too_wide);
    if (wide == expectation->parts().end()) continue;
    warnings.push_back(
        fmt::format("the tolerance is so wide that much of {} could be anything: {}; narrow it, or "
                    "choose inputs that spread the values out",
                    expectation->buffer().spec().label, expectation->tolerance_text(wide->comparison.tolerance)));
  }
  return warnings;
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
  std::vector<Comparison> comparisons(inspections.size());
  std::ranges::transform(inspections, comparisons.begin(), &Inspection::comparison);
  const std::vector<Difference> differences = device.compare(comparisons);
  for (size_t i = 0; i < differences.size(); ++i) {
    if (differences[i].first) throw CaseEnded(Status::wrong, inspections[i].explain(*differences[i].first));
  }
}

std::vector<Comparison> comparisons_of(const Fixture& fixture) {
  std::vector<Comparison> comparisons;
  for (const Expectation* expectation : fixture.expectations()) {
    for (const Expectation::Part& part : expectation->parts()) comparisons.push_back(part.comparison);
  }
  return comparisons;
}

double judge_differences(const Fixture& fixture, const std::vector<Difference>& differences) {
  const Findings findings = findings_in(fixture, differences);
  if (findings.part == nullptr) return findings.worst;
  const std::string size =
      std::isfinite(findings.worst) ? fmt::format(", by up to {:.3g} times the tolerance", findings.worst) : "";
  throw WrongResult(fmt::format("{} was wrong at index {}{}", findings.expectation->buffer().spec().label,
                                findings.expectation->index_at(*findings.part, findings.offset), size),
                    findings.worst);
}

double verify_expectations(Device& device, const Fixture& fixture, std::optional<Poison> poison) {
  const auto [worst, expectation, part, offset] = findings_in(fixture, device.compare(comparisons_of(fixture)));
  if (part == nullptr) return worst;
  std::string message = expectation->explain(*part, offset, poison);
  const std::optional<Tolerance> needed = tolerance_for_rounding(device, fixture.expectations());
  if (needed && fixture.is_described()) {
    message +=
        fmt::format("; every error is of rounding's size, so if you accept them give the benchmark `tolerance: {}`",
                    spec_text(*needed));
  } else if (needed) {
    message += fmt::format(
        "; every error is of rounding's size, so if you accept them add `measure: {{tolerance: {}}}` to the spec, or "
        "give expect() {}",
        spec_text(*needed), sdk_text(*needed));
  }
  throw WrongResult(message, worst, needed.has_value());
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
