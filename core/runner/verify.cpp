#include "runner/verify.hpp"

#include <fmt/format.h>

#include "model/text.hpp"
#include "registry/abi_support.hpp"

namespace warpsweep {
namespace {

std::string explain_mismatch(Device& device, const Expectation& expectation, uint64_t offset, uint8_t poison_byte) {
  const Buffer& buffer = *expectation.buffer;
  const BufferSpec& spec = buffer.spec();
  const uint64_t start = offset - offset % spec.element_bytes;
  const Region element = expectation.comparison.actual.part(start, spec.element_bytes);
  const auto index = static_cast<uint64_t>(element.data - buffer.region().data) / spec.element_bytes;
  const std::string expected = buffer.element_text(expectation.values.get() + start);
  if (expected.empty()) return fmt::format("{} differs from the reference at index {}", spec.label, index);
  const bool untouched = spec.role == BufferRole::output && !device.compare({{element, nullptr, poison_byte}}).front();
  if (untouched) {
    return fmt::format("{} was not written at index {}, where {} is expected", spec.label, index, expected);
  }
  const Comparison& allowed = expectation.comparison;
  const std::string tolerance =
      allowed.absolute == 0 && allowed.relative == 0
          ? ""
          : fmt::format(", within ws::Tolerance{{{:.2g}, {:.2g}}}", allowed.absolute, allowed.relative);
  return fmt::format("{} has {} at index {}, where {} is expected{}", spec.label, buffer.element_text(element.data),
                     index, expected, tolerance);
}

std::vector<Inspection> inspections_for_harm(const Scope& scope) {
  std::vector<Inspection> inspections;
  for (const Buffer* buffer : scope.buffers()) buffer->add_inspections(inspections);
  return inspections;
}

void inspect(Device& device, const std::vector<Inspection>& inspections) {
  std::vector<Comparison> comparisons;
  comparisons.reserve(inspections.size());
  for (const Inspection& inspection : inspections) comparisons.push_back(inspection.comparison);
  const std::vector<Difference> differences = device.compare(comparisons);
  for (size_t i = 0; i < differences.size(); ++i) {
    if (differences[i]) throw CaseEnded(Status::wrong, inspections[i].explain(*differences[i]));
  }
}

}  // namespace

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

std::vector<uint8_t> later_poisons(const Scope& scope) {
  constexpr uint8_t very_large = 0x7e;
  constexpr uint8_t very_negative = 0xfe;
  // An output this small is likely to be a reduction's, and costs nothing to check once more.
  constexpr uint64_t few_elements = 256;
  std::vector<uint8_t> poisons{very_large};
  const auto add = [&](uint8_t byte) {
    if (!contains(poisons, byte)) poisons.push_back(byte);
  };
  for (const Buffer* buffer : scope.buffers()) {
    const BufferSpec& spec = buffer->spec();
    if (spec.role != BufferRole::output) continue;
    const bool is_real = spec.element_type != nullptr && spec.element_type->is_real();
    if (is_real || spec.count <= few_elements) add(very_negative);
    if (!is_real || spec.count <= few_elements) add(0);
  }
  return poisons;
}

void poison(Device& device, const Scope& scope, BufferRole role, uint8_t byte) {
  for (const Buffer* buffer : scope.buffers()) {
    if (buffer->spec().role == role) device.fill(buffer->region(), byte);
  }
}

void verify_unharmed(Device& device, const Scope& scope) { inspect(device, inspections_for_harm(scope)); }

void verify(Device& device, const Scope& scope, const ws_launch& launch, uint8_t poison_byte) {
  // Harm is looked for first: it may be the cause of a wrong output.
  std::vector<Inspection> inspections = inspections_for_harm(scope);
  for (const Expectation* expectation : scope.expectations()) {
    inspections.push_back({expectation->comparison, [&, expectation](uint64_t offset) {
                             return explain_mismatch(device, *expectation, offset, poison_byte);
                           }});
  }
  inspect(device, inspections);
  for (const OwnCheck* check : scope.checks()) run_probe(device, check->probe, launch);
}

double run_probe(Device& device, const Probe& probe, const ws_launch& launch) {
  double value = 0;
  device.run([&] { call_plugin(probe.function, probe.closure, &launch, &value); });
  return value;
}

}  // namespace warpsweep
