#include "verify/checker.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <functional>

#include "model/text.hpp"
#include "registry/abi_support.hpp"
#include "verify/rounding.hpp"
#include "verify/verify.hpp"
#include "verify/wrong_result.hpp"

namespace warpsweep {

Poison Checker::next_poison() {
  // `all_ones` comes last, since the first launch already had that poison.
  constexpr std::array poisons{Poison::very_large, Poison::very_negative, Poison::zeros, Poison::all_ones};
  return poisons.at(turns_++ % poisons.size());
}

void Checker::start_scratch_afresh(Poison scratch) {
  keep_leftovers();
  for (const auto& [buffer, region] : ready_->carried.blank_scratch())
    ready_->device.fill(region, buffer->spec().byte_of(scratch));
  ready_->carried.restore_if_settled();
  scratch_poison_ = scratch;
}

// The next launch may get the same memory for its arrays, where it must not find the last launch's results.
void Checker::spoil_returned_arrays() const {
  for (const auto& [array, buffer, is_read] : ready_->launcher.returned().results)
    ready_->device.copy(array, buffer.data);
}

void Checker::collect_results() const {
  ReturnedResults& returned = ready_->launcher.returned();
  if (!std::exchange(returned.are_uncollected, false)) return;
  for (const auto& [array, buffer, is_read] : returned.results) ready_->device.copy(buffer, array.data);
}

void Checker::start_afresh(Poison outputs, Poison scratch) {
  start_scratch_afresh(scratch);
  poison(ready_->fixture, BufferRole::output, outputs);
  spoil_returned_arrays();
  output_poison_ = outputs;
}

void Checker::start_afresh() {
  const Poison next = next_poison();
  start_afresh(next, next);
}

void Checker::queue_fresh_start() {
  const Poison next = next_poison();
  start_scratch_afresh(next);
  for (const Buffer* buffer : ready_->fixture.buffers()) {
    if (buffer->spec().role == BufferRole::output)
      ready_->device.queue_fill(buffer->region(), buffer->spec().byte_of(next));
  }
  spoil_returned_arrays();
  output_poison_ = next;
}

void Checker::keep_leftovers() {
  for (const Buffer* buffer : ready_->fixture.buffers()) buffer->restore();
  for (const auto& [array, buffer, is_read] : ready_->launcher.returned().results) {
    if (is_read) ready_->device.copy(array, buffer.data);
  }
  ready_->launcher.returned().are_uncollected = false;
  output_poison_ = scratch_poison_ = std::nullopt;
  is_nudged_ = false;
}

void Checker::nudge_leftovers(bool upward, bool spares_flags) {
  keep_leftovers();
  for (const Buffer* buffer : ready_->fixture.buffers()) {
    if (buffer->spec().role == BufferRole::output)
      ready_->device.rewrite(Nudge{.region = buffer->region(), .upward = upward, .spares_flags = spares_flags});
  }
  spoil_returned_arrays();
  ready_->carried.nudge(upward, spares_flags);
  is_nudged_ = true;
}

void Checker::queue(const ws_launch& launch) {
  if (ready_->watch.needs_idle_device()) ready_->device.wait();
  queue_timed(launch);
}

void Checker::queue_timed(const ws_launch& launch) {
  ++launches_;
  call_plugin(ready_->bound.table().run, ready_->instance, &launch);
}

void Checker::warm_up() {
  start_afresh(Poison::all_ones, Poison::all_ones);
  ready_->device.wait();
  ready_->device.run([&] { queue_timed(ready_->launcher.quiet(ready_->shape)); });
}

void Checker::launch() {
  launch_without_collecting();
  collect_results();
}

void Checker::launch_without_collecting() {
  const Stopwatch launching;
  try {
    const Action announced = [&] { queue(ready_->launcher.announced(ready_->shape)); };
    ready_->watch.is_due() ? ready_->watch.run(ready_->device, announced) : ready_->device.run(announced);
  } catch (const CaseEnded& ended) {
    // Kernels that came before the skip have run, and the next case must not be blamed for any harm that they did.
    if (ended.status() == Status::skipped && ready_->launcher.take_main_kernel())
      verify_unharmed(ready_->device, ready_->fixture);
    throw;
  }
  launch_seconds_ = std::min(launch_seconds_, launching.seconds());
}

void Checker::check_own() {
  const Stopwatch checking;
  run_own_checks(ready_->device, ready_->fixture, ready_->launcher.announced(ready_->shape));
  own_check_seconds_ += checking.seconds();
  ++own_checks_;
}

// A Checker of its own makes the launch, so that this one still describes the launch that is being judged.
bool Checker::launch_jittered(const Action& jitter_inputs) {
  if (!has_time_for(1)) return false;
  try {
    Checker jittered(*ready_);
    jittered.start_afresh(Poison::all_ones, Poison::all_ones);
    jitter_inputs();
    jittered.launch();
    return true;
  } catch (const CaseEnded& ended) {
    if (ended.status() != Status::failed) return false;
    throw CaseEnded(Status::failed,
                    fmt::format("{}, in a launch whose inputs were changed slightly to learn the default tolerance; a "
                                "stated `tolerance` needs no such launch",
                                ended.what()));
  }
}

bool Checker::widen_default_tolerances() {
  constexpr uint64_t most_widenings = 4;
  if (++widenings_ > most_widenings) return false;
  const Fixture& fixture = ready_->fixture;
  learn_rounding(
      ready_->device, fixture.buffers(), fixture.expectations(),
      {std::bind_front(&Checker::launch_jittered, this), ready_->device.timer() != nullptr, fixture.work().flops});
  return true;
}

void Checker::check_expectations(bool is_survey) {
  collect_results();
  const auto compare = [&] { return compare_results(ready_->device, ready_->fixture.expectations(), is_survey); };
  Findings findings = compare();
  if (may_be_rounding(findings) && widen_default_tolerances()) findings = compare();
  std::vector<Accuracy> accuracy = is_survey ? accuracy_of(findings) : std::vector<Accuracy>{};
  require_right(ready_->device, findings, output_poison_, accuracy);
  worst_error_ = std::max(worst_error_, worst_error_in(findings));
  if (accuracy_.empty()) accuracy_ = std::move(accuracy);
}

// Harm to guards and inputs is looked for first, since it may be the cause of a wrong output.
void Checker::check_all() {
  const Stopwatch checking;
  verify_unharmed(ready_->device, ready_->fixture);
  const double seconds_for_harm = checking.seconds();
  const uint64_t earlier_widenings = widenings_;
  check_expectations(true);
  check_own();
  if (widenings_ > earlier_widenings) return;  // The time of the jittered launches is no check's.
  check_seconds_ = checking.seconds();
  result_check_seconds_ = std::min(result_check_seconds_, check_seconds_ - seconds_for_harm);
}

void Checker::check_results() {
  constexpr uint64_t one_for_each_poison = 4;
  const Measure& measure = ready_->measure;
  try {
    check_expectations(false);
    if (own_checks_ < one_for_each_poison || own_check_seconds_ < std::min(2 * measure.budget, measure.timeout / 8))
      check_own();
  } catch (const CaseEnded& ended) {
    if (ended.status() == Status::wrong) verify_unharmed(ready_->device, ready_->fixture);
    throw;
  }
}

void Checker::launch_and_check() {
  launch();
  check_all();
}

// A round's wrong results have since been overwritten. So this launches again: a fault that recurs can be reported in
// full, with its cause. Atomic additions round differently in each launch, so the round's worst errors may also turn
// out to be within the default tolerance, once that has been widened.
void Checker::check_round(const std::vector<Difference>& differences) {
  constexpr int each_poison_twice = 8;
  const Findings findings = findings_from(ready_->fixture.expectations(), differences);
  const PartFinding* failure = worst_failure(findings);
  if (failure == nullptr) {
    worst_error_ = std::max(worst_error_, worst_error_in(findings));
    return;
  }
  const auto allowed = [&](const PartFinding& finding) {
    return allowed_error(ready_->device, *finding.expectation, *finding.part, finding.difference.worst_index);
  };
  std::vector<std::pair<const PartFinding*, double>> errors;
  for (const PartFinding& finding : findings) {
    if (finding.fails() && may_be_rounding(findings)) errors.emplace_back(&finding, finding.worst() * allowed(finding));
  }
  verify_unharmed(ready_->device, ready_->fixture);
  turns_ = 0;  // Restarts the poisons: zeros, if they came first, would hide that an element is not written.
  for (int i = 0; i < each_poison_twice && has_time_for(1); ++i) {
    start_afresh();
    launch_and_check();
  }
  const auto is_allowed = [&](const auto& error) { return error.second <= allowed(*error.first); };
  while (!errors.empty()) {
    if (std::ranges::all_of(errors, is_allowed)) return;
    if (!widen_default_tolerances()) break;
  }
  is_fault_in_round_ = true;
  throw past_failure(*failure);
}

std::string Checker::launch_text() const {
  return is_fault_in_round_ ? "on a later launch, which was timed,"
                            : fmt::format("on a later launch (number {})", launches_);
}

std::string Checker::start_text() const {
  if (is_fault_in_round_) return "; it did not happen again at once, so look for a race";
  const std::vector<CarriedState::Blank>& scratch = ready_->carried.blank_scratch();
  std::vector<std::string> places = ready_->carried.changed_labels();
  std::string text;
  if (scratch_poison_ && !scratch.empty()) {
    text += fmt::format("; before it, scratch that `prepare` leaves alone was filled with bytes of {:#04x}",
                        scratch.front().buffer->spec().byte_of(*scratch_poison_));
  }
  if (scratch_poison_ && ready_->carried.settled_bytes() > 0)
    text += fmt::format("; before it, what the first launch wrote ({}) was undone", join(places, ", "));
  if (!is_nudged_) return text;
  if (!scratch.empty()) places.insert(places.begin(), "scratch");
  places.insert(places.begin(), "outputs");
  return fmt::format("; before it, what the last launch left ({}) was altered, as if that had had other inputs",
                     join(places, ", "));
}

bool Checker::has_time_for(unsigned launches, double seconds) const {
  const double needed = seconds + 1.2 * launches * (launch_seconds_ + check_seconds_);
  return ready_->since_start.seconds() + needed < 0.9 * ready_->measure.timeout;
}

}  // namespace warpsweep
