#include "report/claims.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <unordered_map>

#include "model/text.hpp"

namespace warpsweep {
namespace {

constexpr double most_combinations = 100'000;

using Records = std::vector<const Record*>;

// The planned cases that a selector matches in one problem.
struct Matches {
  Records records;
  bool some_missing = false;
};

// A problem, less the parameters that the claim always pins.
struct Subject {
  Problem problem;
  std::set<std::string> devices;
};

Problem without_pinned(Problem problem, const Selector& selector) {
  std::erase_if(problem.params,
                [&](const Setting& param) { return selector.pins.begin()->second.contains(lower(param.name)); });
  return problem;
}

class Hearing {
 public:
  explicit Hearing(Claim claim) : claim_(std::move(claim)), matches_(claim_.selectors.size()) {}

  // With no record, the case is yet to run.
  void admit(const Case& which, const std::string& task, const Record* record) {
    for (size_t i = 0; i < claim_.selectors.size(); ++i) {
      if (!claim_.selectors[i].matches(which) || !contains(claim_.tasks, lower(task))) continue;
      Problem problem{task, which.problem->params};
      Matches& matches = matches_[i][key_of(without_pinned(problem, claim_.selectors[i]))];
      std::erase_if(problem.params, [&](const Setting& param) { return claim_.always_pins(param.name); });
      const auto [found, is_new] = positions_.try_emplace(key_of(problem), subjects_.size());
      if (is_new) subjects_.push_back({std::move(problem), {}});
      matches.some_missing |= record == nullptr;
      if (record == nullptr) continue;
      matches.records.push_back(record);
      subjects_[found->second].devices.insert(record->device.name);
    }
  }

  [[nodiscard]] JudgedClaim conclude() const {
    JudgedClaim judged{claim_.text, {}};
    for (const auto& [problem, devices] : subjects_) {
      for (const std::string& device : devices.empty() ? std::set<std::string>{""} : devices)
        judged.judgements.push_back({problem, device, rule_on(problem, device)});
    }
    if (subjects_.empty())
      judged.judgements.push_back({{}, "", {Verdict::not_judged, "the plan has no such case", true}});
    std::ranges::stable_sort(judged.judgements, std::greater{},
                             [](const Judgement& one) { return one.ruling.verdict; });
    return judged;
  }

 private:
  // The fastest `ok` case; or with no times, one for each different set of the values that the claim reads.
  [[nodiscard]] std::vector<Witness> telling_cases(size_t selector, const Records& ok) const {
    if (ok.front()->outcome.metric("time"))
      return {{*std::ranges::min_element(ok, {}, [](const Record* one) { return one->outcome.metric("time"); })}};
    std::vector<Witness> distinct;
    std::set<std::vector<std::optional<double>>> seen;
    for (const Record* record : ok) {
      std::vector<std::optional<double>> values;
      for (const Reading& reading : claim_.readings) {
        if (reading.selector == selector) values.push_back(record->outcome.metric(reading.metric));
      }
      if (seen.insert(values).second) distinct.push_back({record});
    }
    return distinct;
  }

  [[nodiscard]] std::vector<Witness> witnesses(size_t index, const Problem& problem, const std::string& device) const {
    const Selector& selector = claim_.selectors[index];
    const auto none = [&](Verdict verdict, std::string_view grounds, bool is_unplanned = false) {
      return std::vector<Witness>{
          {nullptr, {verdict, fmt::format("`{}` {}", selector.variant, grounds), is_unplanned}}};
    };
    const Problem sought = without_pinned(problem, selector);
    const auto matches = matches_[index].find(key_of(sought));
    if (matches == matches_[index].end()) {
      const std::string beside =
          matches_[index].empty() ? "" : " with " + to_text(sought.params) + ", which the claim leaves free";
      return none(Verdict::not_judged, "has no such case in the plan" + beside, true);
    }
    if (matches->second.some_missing) return none(Verdict::not_judged, "has cases that are not run yet");
    Records ok = matches->second.records;
    const Outcome& first = ok.front()->outcome;
    std::erase_if(ok, [](const Record* record) { return record->outcome.status != Status::ok; });
    if (ok.empty() && first.message == gpu_only_message) return none(Verdict::not_judged, "is GPU only");
    if (ok.empty())
      return none(Verdict::fails, fmt::format("has no `ok` case ({}: {})", to_text(first.status), first.message));
    std::erase_if(ok, [&](const Record* record) { return record->device.name != device; });
    return ok.empty() ? none(Verdict::not_judged, "ran on another model") : telling_cases(index, ok);
  }

  // The worst ruling on any combination of the selectors' witnesses.
  [[nodiscard]] Ruling rule_on(const Problem& problem, const std::string& device) const {
    std::vector<std::vector<Witness>> choices;
    double combinations = 1;
    for (size_t i = 0; i < claim_.selectors.size(); ++i)
      combinations *= static_cast<double>(choices.emplace_back(witnesses(i, problem, device)).size());
    if (combinations > most_combinations)
      return {Verdict::not_judged, "too many combinations of cases match; pin more axes"};

    std::optional<Ruling> worst;
    for (size_t number = 0; number < static_cast<size_t>(combinations); ++number) {
      std::vector<Witness> chosen;
      std::vector<std::string> labels;
      size_t digits = number;
      for (const std::vector<Witness>& choice : choices) {
        if (const Record* record = chosen.emplace_back(choice[digits % choice.size()]).record)
          labels.push_back(variant_label(record->which));
        digits /= choice.size();
      }
      Ruling ruling = rule(claim_, chosen, problem.params);
      if (ruling.verdict == Verdict::fails && labels.size() == chosen.size())
        ruling.grounds += " (" + join(labels, "; ") + ")";
      if (!worst || ruling.verdict > worst->verdict) worst = std::move(ruling);
    }
    return *worst;
  }

  Claim claim_;
  std::vector<std::unordered_map<std::string, Matches>> matches_;  // For each selector.
  std::vector<Subject> subjects_;
  std::unordered_map<std::string, size_t> positions_;
};

}  // namespace

std::vector<JudgedClaim> judge_claims(const Manifest& manifest, const std::vector<Record>& records,
                                      const std::vector<Case>& missing) {
  std::vector<const Benchmark*> benchmarks;
  for (const Plugin& plugin : manifest.plugins) {
    for (const Benchmark& benchmark : plugin.benchmarks) benchmarks.push_back(&benchmark);
  }
  std::vector<JudgedClaim> judged;
  for (const std::string& text : manifest.claims) {
    Hearing hearing(read_claim({text, {"the plan's claim"}}, benchmarks));
    for (const Record& record : records) hearing.admit(record.which, record.task, &record);
    for (const Case& which : missing) {
      if (const Benchmark* benchmark = find_benchmark(manifest.plugins, which.problem->benchmark).benchmark)
        hearing.admit(which, benchmark->task, nullptr);
    }
    judged.push_back(hearing.conclude());
  }
  return judged;
}

}  // namespace warpsweep
