#include "results/comparison.hpp"

#include <fmt/format.h>

#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "model/repeatability.hpp"
#include "model/text.hpp"
#include "model/upgrades.hpp"
#include "results/accuracy.hpp"

namespace warpsweep {
namespace {

void add_defaults(Settings& settings, const std::vector<Parameter>& declared) {
  for (const Parameter& parameter : declared) {
    if (find_named(settings, parameter.name) == nullptr) settings.push_back({parameter.name, parameter.preset});
  }
}

Case with_defaults(Case which, const Manifest& other) {
  if (const Benchmark* benchmark = find_benchmark(other.plugins, which.problem->benchmark).benchmark) {
    Problem problem = *which.problem;
    add_defaults(problem.params, benchmark->params);
    which.problem = std::make_shared<Problem>(std::move(problem));
    if (const Variant* variant = find_named(benchmark->variants, which.variant))
      add_defaults(which.knobs, variant->knobs);
  }
  return which;
}

// Hashes what a case of the run `own` must share with its counterpart in the run `other`.
using MatchingKey = uint64_t (*)(const Case& which, const Manifest& own, const Manifest& other);

uint64_t key_of_case(const Case& which, const Manifest& /*own*/, const Manifest& other) {
  return hash_of(lower(canonical_text(with_defaults(which, other))));
}

uint64_t key_of_contest(const Case& which, const Manifest& own, const Manifest& other) {
  const Benchmark* benchmark = find_benchmark(own.plugins, which.problem->benchmark).benchmark;
  return problem_hash(benchmark != nullptr ? benchmark->task : which.problem->benchmark,
                      with_defaults(which, other).problem->params);
}

Estimate repeatable_time_of(const Record& record) {
  if (has_first_release_timing(record)) return allowing_for_backlog(time_of(record));
  if (record.outcome.is_retimed()) return time_of(record);
  return allowing_for_slow_stream(time_of(record), record.outcome.metric(kernel_count_metric).value_or(1));
}

// A retimed case has no interval for its time between events, and a graph's stream was not chosen for speed. So
// the interval is widened here, as for a time of release 0.1.
Estimate time_between_events(const Record& record) {
  const double time = record.outcome.metric(events_time_metric).value_or(time_of(record).median);
  const Estimate wide = allowing_for_backlog({time, time, time});
  return {time, std::min(wide.low, record.outcome.is_retimed() ? time : time_of(record).low), wide.high};
}

Match match_of(const Summary& earlier, const Summary& later, double threshold) {
  const Record before = earlier.read();
  const Record after = later.read();
  Match match{&earlier, &later, before.outcome.metric("time"), after.outcome.metric("time")};
  const bool was_ok = before.outcome.status == Status::ok;
  if (was_ok != (after.outcome.status == Status::ok)) {
    match.change = was_ok ? Change::broken : Change::mended;
  } else if (is_fault(after.outcome.status) && !is_fault(before.outcome.status)) {
    match.change = Change::broken;
  } else if (match.time_before && match.time_after) {
    const bool is_mixed = before.outcome.is_retimed() != after.outcome.is_retimed();
    const Estimate old = is_mixed ? time_between_events(before) : repeatable_time_of(before);
    const Estimate now = is_mixed ? time_between_events(after) : repeatable_time_of(after);
    if (is_mixed)
      match = {
          &earlier, &later, old.median, now.median, {}, {}, "between events, since only one has another timer's time"};
    match.ratio = {now.median / old.median, now.low / old.high, now.high / old.low};
    match.change = change_of(*match.ratio, threshold);
    if (earlier.was_gpu_shared || later.was_gpu_shared) {
      leave_unjudged(match, !later.was_gpu_shared     ? "in the old run"
                            : !earlier.was_gpu_shared ? "in the new run"
                                                      : "in both runs");
    }
  }
  match.is_by_looser_tolerance = passes_only_by_looser_tolerance(before.outcome, after.outcome);
  return match;
}

// An objective other than the time has no interval, so any change past the threshold counts.
void judge_by_objective(Match& match, const Objective& objective, double threshold) {
  const double old = match.before->score;
  const double now = match.after->score;
  if (match.before->status != Status::ok || match.after->status != Status::ok) return;
  match = {.before = match.before, .after = match.after, .is_by_looser_tolerance = match.is_by_looser_tolerance};
  if (old == HUGE_VAL || now == HUGE_VAL) return;
  match.time_before = objective.value_of(old);
  match.time_after = objective.value_of(now);
  if (old != 0 || now == 0) {
    const double ratio = old == 0 ? 1 : now / old;
    match.ratio = {ratio, ratio, ratio};
  }
  if (std::abs(now - old) > threshold * std::abs(old)) match.change = now > old ? Change::slower : Change::faster;
}

// An unfinished search may yet find a better winner, so its problems count as unfinished.
void set_open_searches_aside(RunComparison& comparison, const SearchOverview& search) {
  if (search.open_problems == 0) return;
  std::erase_if(comparison.matches, [&](const Match& match) {
    const auto found = search.problems.find(match.after->problem);
    if (found != search.problems.end() && found->second.is_closed) return false;
    comparison.unfinished.push_back(match.before);
    return true;
  });
  std::ranges::move(std::exchange(comparison.only_before, {}), std::back_inserter(comparison.unfinished));
}

// The objective by which both runs' winners are compared. A rate of work counts as the time, which it follows.
Objective shared_objective(const Results& before, const Results& after) {
  const auto of = [](const Results& one) {
    return one.manifest.objective().favours_speed() ? Objective{} : one.manifest.objective();
  };
  if (of(before) == of(after)) return of(after);
  const auto text = [&](const Results& one) {
    return (of(one).maximizes ? "the highest " : "the lowest ") + of(one).metric;
  };
  throw UserError(fmt::format("the winners of {} have {}, and those of {} {}, so they cannot be compared", before.run,
                              text(before), after.run, text(after)));
}

void require_one_method(const Results& before, const Results& after) {
  if (before.manifest.device_kind != after.manifest.device_kind) {
    const bool was_timed = before.manifest.device_kind == DeviceKind::cuda;
    throw UserError(fmt::format("{} ran on a GPU and {} on the emulator, which gives no times to compare",
                                (was_timed ? before : after).run, (was_timed ? after : before).run));
  }
  const auto require_same = [&](const char* key, auto old, auto now) {
    if (old == now) return;
    throw UserError(fmt::format("{1} has `{0}: {2}` and {3} has `{0}: {4}`, so their times cannot be compared", key,
                                before.run, to_text(old), after.run, to_text(now)));
  };
  require_same("cache", before.manifest.measure.cache, after.manifest.measure.cache);
  require_same("timer", before.manifest.measure.timer, after.manifest.measure.timer);
}

// The records of one run that take part in a comparison.
struct Side {
  const Results& results;
  std::optional<std::vector<const Summary*>> only{};  // Sorted by address. With no value, every record takes part.

  [[nodiscard]] bool has(const Summary* summary) const {
    return summary != nullptr && (!only || std::ranges::binary_search(*only, summary));
  }
};

// The earlier run's records that have no match yet, by MatchingKey.
using Unmatched = std::unordered_map<uint64_t, const Summary*>;

// Moves a record from `earlier` to `unfinished` if the later run has yet to finish a case with the same key, and
// returns those keys. Where winners are compared, a problem that lacks any case has no sure winner yet.
std::unordered_set<uint64_t> set_unfinished_aside(RunComparison& comparison, Unmatched& earlier,
                                                  const std::function<uint64_t(const Case&)>& key) {
  std::unordered_set<uint64_t> keys;
  comparison.after->for_each_case([&](const Case& which, const Summary* summary) {
    if (summary != nullptr) return;
    if (const auto found = earlier.extract(key(which))) {
      comparison.unfinished.push_back(found.mapped());
      keys.insert(found.key());
    }
  });
  return keys;
}

RunComparison compare_sides(const Side& before, const Side& after, MatchingKey key, double threshold) {
  require_one_method(before.results, after.results);
  const Manifest& old = before.results.manifest;
  const Manifest& now = after.results.manifest;
  RunComparison comparison{.threshold = threshold, .earlier_runs = {before.results}, .after = after.results.records};
  Unmatched earlier;
  before.results.records->for_each_case([&](const Case& which, const Summary* summary) {
    if (before.has(summary)) earlier.emplace(key(which, old, now), summary);
  });
  const auto later_key = [&](const Case& which) { return key(which, now, old); };
  const std::unordered_set<uint64_t> unfinished = set_unfinished_aside(comparison, earlier, later_key);
  comparison.after->for_each_case([&](const Case& which, const Summary* summary) {
    if (!after.has(summary)) return;
    const uint64_t its_key = later_key(which);
    if (const auto found = earlier.extract(its_key)) {
      comparison.matches.push_back(match_of(*found.mapped(), *summary, threshold));
    } else if (!unfinished.contains(its_key)) {
      comparison.only_after.push_back(summary);
    }
  });
  if (comparison.matches.empty() && comparison.unfinished.empty())
    throw UserError(fmt::format("{} and {} have no finished case in common", before.results.run, after.results.run));
  for (const auto& [its_key, summary] : earlier) comparison.only_before.push_back(summary);
  std::ranges::sort(comparison.only_before, {}, &Summary::position);
  comparison.sort_matches();
  return comparison;
}

// Each contest's winner. In a contest with no winner, the case with the worst status stands in.
Side winners_in(const Results& results, const CaseFilter& may_win) {
  std::vector<const Summary*> winners;
  for (Contest& contest : results.contests()) {
    narrow_winner(contest, may_win);
    std::erase_if(contest.others, [&](const Summary* other) { return !may_win(*other); });
    if (contest.models > 1) {
      throw UserError(fmt::format("in {}, {} was split across GPU models, so it has no one winner; leave out --best",
                                  results.run, problem_label(contest.problem())));
    }
    const auto worst = std::ranges::max_element(contest.others, {}, &Summary::status);
    if (contest.best != nullptr || worst != contest.others.end())
      winners.push_back(contest.best != nullptr ? contest.best : *worst);
  }
  std::ranges::sort(winners);
  return {results, std::move(winners)};
}

}  // namespace

bool is_listed_before(const Match& first, const Match& second) {
  const auto key = [](const Match& match) {
    return std::tuple(match.change, match.ratio ? -match.ratio->median : -1, match.after->position);
  };
  return key(first) < key(second);
}

void RunComparison::sort_matches() { std::ranges::sort(matches, is_listed_before); }

Change change_of(const Estimate& ratio, double threshold) {
  if (ratio.median > 1 + threshold && ratio.low > 1) return Change::slower;
  return ratio.median < 1 - threshold && ratio.high < 1 ? Change::faster : Change::same;
}

void leave_unjudged(Match& match, std::string_view when) {
  match.change = Change::unjudged;
  match.remark = fmt::format("another process was using the GPU {}", when);
}

RunComparison compare_runs(const Results& before, const Results& after, double threshold) {
  return compare_sides({before}, {after}, key_of_case, threshold);
}

RunComparison compare_winners(const Results& before, const Results& after, double threshold,
                              const std::string& variant) {
  const CaseFilter may_win = only_variant(variant, {&before.manifest, &after.manifest});
  const Objective objective = shared_objective(before, after);
  RunComparison comparison =
      compare_sides(winners_in(before, may_win), winners_in(after, may_win), key_of_contest, threshold);
  comparison.is_of_winners = true;
  comparison.objective = objective;
  if (after.search) set_open_searches_aside(comparison, *after.search);
  // An old winner that is now a fault has broken, even if another case has taken its place and matches its time.
  std::unordered_map<uint64_t, const Summary*> faults;
  for (const Summary& summary : after.records->summaries()) {
    if (is_fault(summary.status))
      faults.emplace(key_of_case(summary.read().which, after.manifest, before.manifest), &summary);
  }
  for (Match& match : comparison.matches) {
    if (!objective.is_time()) judge_by_objective(match, objective, threshold);
    const auto fault = faults.find(key_of_case(match.before->read().which, before.manifest, after.manifest));
    if (fault != faults.end() && match.time_before) match = match_of(*match.before, *fault->second, threshold);
    if (!objective.is_time() && match.before->status != match.after->status) match.time_before = match.time_after = {};
  }
  comparison.sort_matches();
  return comparison;
}

RunComparison against_best_of(std::vector<RunComparison> comparisons) {
  if (comparisons.size() == 1) return std::move(comparisons.front());
  RunComparison joined = comparisons.back();
  joined.earlier_runs.clear();
  const auto key = [&](const Summary* later) { return joined.is_of_winners ? later->problem : later->id; };
  const auto badness = [&](const Match& match) {
    const Summary& old = *match.before;
    return std::tuple(old.status, old.was_gpu_shared, joined.objective.is_time() ? old.time.median : old.score);
  };
  std::unordered_map<uint64_t, Match> best;
  for (RunComparison& comparison : comparisons) {
    for (Match& match : comparison.matches) {
      match.earlier_run = joined.earlier_runs.size();
      Match& held = best.try_emplace(key(match.after), match).first->second;
      if (badness(match) <= badness(held)) held = match;
    }
    joined.earlier_runs.push_back(std::move(comparison.earlier_runs.front()));
  }
  joined.matches.clear();
  for (const auto& [its_key, match] : best) joined.matches.push_back(match);
  std::erase_if(joined.only_after, [&](const Summary* later) { return best.contains(key(later)); });
  joined.sort_matches();
  return joined;
}

}  // namespace warpsweep
