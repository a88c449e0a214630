#include "results/claims.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <span>

#include "model/text.hpp"

namespace warpsweep {
namespace {

constexpr double most_combinations = 100'000;

constexpr size_t most_judgements_kept = 10'000;

// A planned case that a selector matches.
struct Matched {
  uint64_t key = 0;                  // The hash of a problem, less some of its parameters.
  const Summary* summary = nullptr;  // Null if it is yet to run.
};
using Summaries = std::vector<const Summary*>;

// `all` must be sorted by key.
std::span<const Matched> with_key(const std::vector<Matched>& all, uint64_t key) {
  return {std::ranges::lower_bound(all, key, {}, &Matched::key), std::ranges::upper_bound(all, key, {}, &Matched::key)};
}

uint64_t key_for(const Problem& problem) { return problem_hash(problem.benchmark, problem.params); }

Problem without_pinned(Problem problem, const Selector& selector) {
  std::erase_if(problem.params,
                [&](const Setting& param) { return selector.pins.begin()->second.contains(lower(param.name)); });
  return problem;
}

// Judges one claim, once for each subject: a problem less the parameters that the claim always pins. The plan is
// walked twice, first to `gather` and then to `judge`, so that no Problem need be held for each case.
class ClaimJudge {
 public:
  explicit ClaimJudge(Claim claim)
      : claim_(std::move(claim)), matches_(claim_.selectors.size()), judged_{claim_.text} {}

  void gather(const Case& which, const std::string& task, const Summary* summary) {
    bool is_matched = false;
    for (size_t i = 0; i < claim_.selectors.size(); ++i) {
      if (!is_about(which, task, claim_.selectors[i])) continue;
      matches_[i].push_back({key_for(without_pinned({task, which.problem->params}, claim_.selectors[i])), summary});
      is_matched = true;
    }
    if (is_matched) subjects_.push_back({key_for(subject_of(which, task)), summary});
  }

  void end_gathering() {
    for (std::vector<Matched>& matches : matches_) std::ranges::stable_sort(matches, {}, &Matched::key);
    std::ranges::sort(subjects_, {}, &Matched::key);
    is_judged_.resize(subjects_.size());
  }

  void judge(const Case& which, const std::string& task) {
    if (std::ranges::none_of(claim_.selectors, [&](const Selector& one) { return is_about(which, task, one); })) return;
    const Problem subject = subject_of(which, task);
    const auto cases = with_key(subjects_, key_for(subject));
    const auto first = static_cast<size_t>(cases.data() - subjects_.data());
    if (cases.empty() || is_judged_[first]) return;
    is_judged_[first] = true;
    std::set<std::string> devices;
    for (const Matched& one : cases) {
      if (one.summary != nullptr) devices.insert(one.summary->labels->device);
    }
    for (const std::string& device : devices.empty() ? std::set<std::string>{""} : devices)
      keep({subject, device, rule_on(subject, device)});
  }

  JudgedClaim conclude() {
    if (judged_.judgements.empty()) keep({{}, "", {Verdict::not_judged, "the plan has no such case", true}});
    std::ranges::stable_sort(judged_.judgements, std::greater{},
                             [](const Judgement& one) { return one.ruling.verdict; });
    return std::move(judged_);
  }

 private:
  [[nodiscard]] bool is_about(const Case& which, const std::string& task, const Selector& selector) const {
    return selector.matches(which) && contains(claim_.tasks, lower(task));
  }

  [[nodiscard]] Problem subject_of(const Case& which, const std::string& task) const {
    Problem problem{task, which.problem->params};
    std::erase_if(problem.params, [&](const Setting& param) { return claim_.always_pins(param.name); });
    return problem;
  }

  void keep(Judgement judgement) {
    if (++counts_[judgement.ruling.verdict] > most_judgements_kept) {
      ++judged_.left_out;
    } else {
      judged_.judgements.push_back(std::move(judgement));
    }
  }

  // The fastest `ok` case. With no times, a case for each distinct set of the metric values that the claim reads.
  [[nodiscard]] std::vector<Selection> telling_cases(size_t selector, const Summaries& ok) const {
    if (ok.front()->has_time()) {
      const Summary* fastest = std::ranges::min(ok, {}, [](const Summary* one) { return one->time.median; });
      return {{std::make_shared<Record>(fastest->read())}};
    }
    std::vector<Selection> distinct;
    std::set<std::vector<std::optional<double>>> seen;
    for (const Summary* summary : ok) {
      const Record record = summary->read();
      std::vector<std::optional<double>> values;
      for (const Reading& reading : claim_.readings) {
        if (reading.selector == selector) values.push_back(record.outcome.metric(reading.metric));
      }
      if (seen.insert(values).second)
        distinct.push_back(
            {std::make_shared<Record>(Record{record.which, {}, {}, {}, {.metrics = record.outcome.metrics}})});
      if (static_cast<double>(distinct.size()) > most_combinations) break;
    }
    return distinct;
  }

  [[nodiscard]] std::vector<Selection> select(size_t index, const Problem& problem, const std::string& device) const {
    const Selector& selector = claim_.selectors[index];
    const auto none = [&](Verdict verdict, std::string_view grounds, bool is_unplanned = false) {
      return std::vector<Selection>{
          {nullptr, {verdict, fmt::format("`{}` {}", selector.variant, grounds), is_unplanned}}};
    };
    const Problem sought = without_pinned(problem, selector);
    const auto matches = with_key(matches_[index], key_for(sought));
    if (matches.empty()) {
      const std::string beside =
          matches_[index].empty() ? "" : " with " + to_text(sought.params) + ", which the claim leaves free";
      return none(Verdict::not_judged, "has no such case in the plan" + beside, true);
    }
    Summaries ok;
    for (const Matched& match : matches) {
      if (match.summary == nullptr) return none(Verdict::not_judged, "has cases that are not run yet");
      if (match.summary->status == Status::ok) ok.push_back(match.summary);
    }
    if (ok.empty()) {
      const Outcome first = matches.front().summary->read().outcome;
      if (first.cause == EndCause::gpu_only) return none(Verdict::not_judged, "is GPU only");
      return none(Verdict::fails, fmt::format("has no `ok` case ({}: {})", to_text(first.status), first.message));
    }
    std::erase_if(ok, [&](const Summary* summary) { return summary->labels->device != device; });
    return ok.empty() ? none(Verdict::not_judged, "ran on another model") : telling_cases(index, ok);
  }

  // The worst ruling on any combination of what the selectors find.
  [[nodiscard]] Ruling rule_on(const Problem& problem, const std::string& device) const {
    std::vector<std::vector<Selection>> choices;
    double combinations = 1;
    for (size_t i = 0; i < claim_.selectors.size(); ++i)
      combinations *= static_cast<double>(choices.emplace_back(select(i, problem, device)).size());
    if (combinations > most_combinations)
      return {Verdict::not_judged, "too many combinations of cases match; pin more axes"};

    std::optional<Ruling> worst;
    for (size_t number = 0; number < static_cast<size_t>(combinations); ++number) {
      std::vector<Selection> chosen;
      std::vector<std::string> labels;
      size_t digits = number;
      for (const std::vector<Selection>& choice : choices) {
        if (const Record* record = chosen.emplace_back(choice[digits % choice.size()]).record.get())
          labels.push_back(variant_label(record->which));
        digits /= choice.size();
      }
      Ruling ruling = rule(claim_, chosen, problem.params);
      if (ruling.verdict == Verdict::fails && labels.size() == chosen.size())
        ruling.grounds += " (" + join(labels, "; ") + ")";
      if (!worst || ruling.verdict > worst->verdict) worst = std::move(ruling);
    }
    return worst.value();
  }

  Claim claim_;
  std::vector<std::vector<Matched>> matches_;  // Each selector's cases, keyed by the parameters it leaves free.
  std::vector<Matched> subjects_;
  std::vector<bool> is_judged_;  // Parallel to `subjects_`, and set at each subject's first case.
  std::map<Verdict, size_t> counts_;
  JudgedClaim judged_;
};

}  // namespace

std::vector<JudgedClaim> judge_claims(const Manifest& manifest, const RecordIndex& records, bool is_search_open) {
  std::vector<JudgedClaim> judged;
  if (manifest.claims.empty() || is_search_open) {
    for (const std::string& text : manifest.claims)
      judged.push_back({text, {{{}, "", {Verdict::not_judged, "the search is not finished"}}}});
    return judged;
  }
  const std::vector<const Benchmark*> benchmarks = benchmarks_in(manifest.plugins);
  std::vector<ClaimJudge> judges;
  judges.reserve(manifest.claims.size());
  for (const std::string& text : manifest.claims)
    judges.emplace_back(read_claim({text, {"the plan's claim"}}, benchmarks));
  const auto go_through_plan = [&](const auto& visit) {
    records.for_each_case([&](const Case& which, const Summary* summary) {
      const Benchmark* benchmark = find_benchmark(manifest.plugins, which.problem->benchmark).benchmark;
      if (benchmark == nullptr) return;
      for (ClaimJudge& judge : judges) visit(judge, which, benchmark->task, summary);
    });
  };
  go_through_plan(std::mem_fn(&ClaimJudge::gather));
  for (ClaimJudge& judge : judges) judge.end_gathering();
  go_through_plan([](ClaimJudge& judge, const Case& which, const std::string& task, const Summary* /*summary*/) {
    judge.judge(which, task);
  });
  std::ranges::transform(judges, std::back_inserter(judged), &ClaimJudge::conclude);
  return judged;
}

}  // namespace warpsweep
