#include "results/accuracy.hpp"

#include <algorithm>

#include "model/text.hpp"

namespace warpsweep {
namespace {

constexpr double f32_epsilon = 0x1p-23;

const Accuracy* accuracy_for(const Outcome& outcome, const std::string& buffer) {
  const auto found = std::ranges::find(outcome.accuracy, buffer, &Accuracy::buffer);
  return found != outcome.accuracy.end() ? &*found : nullptr;
}

// An epsilon or two matter to no one in f32. In a narrow type, a second rounding does.
bool is_much_larger(const Accuracy& larger, const Accuracy& smaller) {
  const double least_epsilons = larger.epsilon > f32_epsilon ? 0.1 : 2;
  return larger.mean > std::max(least_epsilons * larger.epsilon, 3 * smaller.mean);
}

std::optional<ErrorGap> gap_between(const Summary& less_exact, const Summary& more_exact) {
  if (less_exact.mean_error <= more_exact.mean_error) return {};
  ErrorGap gap{less_exact.read(), more_exact.read(), {}, {}};
  for (const Accuracy& larger : gap.less_exact.outcome.accuracy) {
    const Accuracy* smaller = accuracy_for(gap.more_exact.outcome, larger.buffer);
    if (smaller == nullptr || !is_much_larger(larger, *smaller)) continue;
    gap.larger = larger;
    gap.smaller = *smaller;
    return gap;
  }
  return {};
}

bool is_of_reference(const Summary& summary, const Manifest& manifest) {
  const Benchmark* benchmark = find_benchmark(manifest.plugins, summary.labels->benchmark).benchmark;
  const Variant* reference = benchmark != nullptr ? reference_of(*benchmark) : nullptr;
  return reference != nullptr && reference->name == summary.labels->variant;
}

}  // namespace

std::optional<ErrorGap> error_gap_in(const Contest& contest) {
  const Summary* most_exact = nullptr;
  const Summary* least_exact = nullptr;
  for (const auto& [summary, rank, is_barred] : contest.entries) {
    if (summary->mean_error < 0 || summary->labels->role == Role::yardstick) continue;
    if (most_exact == nullptr || summary->mean_error < most_exact->mean_error) most_exact = summary;
    if (least_exact == nullptr || summary->mean_error > least_exact->mean_error) least_exact = summary;
  }
  if (most_exact == nullptr) return {};
  std::optional<ErrorGap> gap = contest.best != nullptr ? gap_between(*contest.best, *most_exact) : std::nullopt;
  return gap ? gap : gap_between(*least_exact, *most_exact);
}

std::vector<Record> leaning_cases_in(const Contest& contest) {
  constexpr size_t most_variants = 3;
  std::vector<Record> cases;
  const auto add = [&](const Summary* summary) {
    const auto is_same_variant = [&](const Record& known) { return known.which.variant == summary->labels->variant; };
    if (summary != nullptr && summary->has_leaning_errors && cases.size() < most_variants &&
        std::ranges::none_of(cases, is_same_variant))
      cases.push_back(summary->read());
  };
  add(contest.best);
  for (const Entry& entry : contest.entries) add(entry.summary);
  return cases;
}

size_t cases_against_reference(const Contest& contest, const Manifest& manifest) {
  const size_t needed = 2 * std::max<size_t>(contest.entries.size(), 1);
  if (contest.others.size() < needed) return 0;
  const auto sides_with_reference = [&](const Entry& entry) {
    return entry.summary->labels->role != Role::yardstick && !is_of_reference(*entry.summary, manifest);
  };
  if (std::ranges::any_of(contest.entries, sides_with_reference)) return 0;
  std::vector<std::pair<Fingerprint, size_t>> groups;
  size_t largest = 0;
  for (const Summary* summary : contest.others) {
    if (summary->status != Status::wrong || !is_of_reference(*summary, manifest)) continue;
    const std::optional<Fingerprint> fingerprint = summary->read().outcome.fingerprint;
    if (!fingerprint) continue;
    auto group = std::ranges::find_if(groups, [&](const auto& one) { return one.first.matches(*fingerprint); });
    if (group == groups.end()) group = groups.insert(group, {*fingerprint, 0});
    largest = std::max(largest, ++group->second);
  }
  return largest >= needed ? largest : 0;
}

// The records keep the mean of what each tolerance allowed, so the worst error under the old one is an estimate. The
// default tolerance of a run that passed might also have widened for a long sum, had there been a need.
bool passes_only_by_looser_tolerance(const Outcome& before, const Outcome& after) {
  constexpr double epsilons_of_long_sum = 256;
  const auto is_looser = [&](const Accuracy& now) {
    const Accuracy* old = accuracy_for(before, now.buffer);
    if (old == nullptr || now.tolerance.empty() || now.tolerance == old->tolerance) return false;
    const bool was_ok = before.status == Status::ok;
    if (now.worst > 1) return !was_ok || old->worst <= 1;  // `matched` let some elements off.
    const double unused =
        was_ok && old->tolerance.empty() ? epsilons_of_long_sum * std::min(old->epsilon, f32_epsilon) : 0;
    return now.worst * now.allowed > std::max(old->allowed, unused);
  };
  return after.status == Status::ok && std::ranges::any_of(after.accuracy, is_looser);
}

}  // namespace warpsweep
