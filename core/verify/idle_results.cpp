#include "verify/idle_results.hpp"

#include <algorithm>

#include "verify/verify.hpp"

namespace warpsweep {
namespace {

bool passes_with_no_launch(Device& device, const Fixture& fixture, const OwnCheck& check, const ws_launch& launch) {
  try {
    for (const Buffer* buffer : fixture.buffers()) buffer->restore();
    for (const Poison start : {Poison::all_ones, Poison::very_large, Poison::very_negative, Poison::zeros}) {
      poison(fixture, BufferRole::output, start);
      run_probe(device, check.probe, launch);
    }
    return true;
  } catch (const CaseEnded& ended) {
    if (ended.status() == Status::failed) throw;
    return false;
  }
}

}  // namespace

std::string IdleResult::text() const {
  const std::string& label = buffer->spec().label;
  if (kind == Kind::unchecked) return "the `check` of " + label + " passes before any launch";
  const std::string source = is_from_reference ? "the reference" : "the right answer";
  return source + (kind == Kind::constant ? " has one value throughout " + label : " leaves " + label + " as it was");
}

IdleResults find_idle_results(Device& device, const Fixture& fixture, const ws_launch* launch) {
  IdleResults idle{.are_all = true};
  for (const Buffer* buffer : fixture.buffers()) {
    std::vector<Expectation*> expectations = fixture.expectations();
    std::erase_if(expectations,
                  [&](const Expectation* one) { return &one->buffer() != buffer || one->compared_count() == 0; });
    std::vector<const OwnCheck*> checks = fixture.checks();
    std::erase_if(checks, [&](const OwnCheck* one) { return one->checked != buffer; });
    const auto is_passed = [&](const OwnCheck* check) {
      return launch != nullptr && passes_with_no_launch(device, fixture, *check, *launch);
    };
    std::optional<IdleResult::Kind> kind;
    if (!checks.empty()) {
      if (std::ranges::all_of(checks, is_passed)) kind = IdleResult::Kind::unchecked;
    } else if (expectations.empty()) {
      continue;
    } else if (std::ranges::all_of(expectations, &Expectation::is_first_contents)) {
      kind = IdleResult::Kind::unchanged;
    } else if (expectations.size() == 1 && expectations.front()->is_constant()) {
      kind = IdleResult::Kind::constant;
    }
    if (kind)
      idle.results.push_back({buffer, *kind, std::ranges::any_of(expectations, &Expectation::is_from_reference)});
    idle.are_all &= kind.has_value();
  }
  return idle;
}

}  // namespace warpsweep
