#include "report/html/history.hpp"

#include <map>

#include "model/error.hpp"
#include "report/html/charts.hpp"
#include "report/text/columns.hpp"
#include "report/text/comparison_words.hpp"

namespace warpsweep::html {
namespace {

constexpr size_t most_histories = 200, most_lines_in_history = 12, most_steps = 500;

// One case's record in each run, or null where a run has no time for the case.
using CaseHistory = std::vector<const Summary*>;

// The cases of one problem on one GPU model, by their ids.
using ProblemHistory = std::map<uint64_t, CaseHistory>;

size_t runs_with_time(const CaseHistory& history) {
  return history.size() - static_cast<size_t>(std::ranges::count(history, nullptr));
}

const Summary& latest_of(const CaseHistory& history) {
  return **std::find_if(history.rbegin(), history.rend(), [](const Summary* one) { return one != nullptr; });
}

Json line_of(const CaseHistory& history) {
  Json times = Json::array();
  for (const Summary* summary : history)
    times.push_back(summary != nullptr ? Json(short_number(summary->time.median)) : Json());
  return coloured_as(latest_of(history), {{"name", case_name(latest_of(history).read())}, {"times", std::move(times)}});
}

// If the cases do not all fit, those that most runs have come first, and then the quickest. Null if there is no line.
Json chart_of(const ProblemHistory& problem) {
  std::vector<const CaseHistory*> cases;
  for (const auto& [id, history] : problem) {
    if (runs_with_time(history) > 1) cases.push_back(&history);
  }
  if (cases.empty()) return nullptr;
  std::ranges::sort(cases, {}, [](const CaseHistory* one) {
    return std::pair(one->size() - runs_with_time(*one), latest_of(*one).time.median);
  });
  const Record any = latest_of(*cases.front()).read();
  Json chart{{"label", problem_label({any.task, any.which.problem->params})},
             {"device", any.device.name},
             {"cases", cases.size()}};
  cases.resize(std::min(cases.size(), most_lines_in_history));
  for (const CaseHistory* history : cases) chart["lines"].push_back(line_of(*history));
  return chart;
}

void add_step(Json& steps, const Match& match, const RunComparison& comparison, size_t from, size_t to) {
  if (match.change == Change::same || match.change == Change::unjudged || steps.size() == most_steps) return;
  Json& step = steps.emplace_back(Json{{"from", from},
                                       {"to", to},
                                       {"verdict", name_of(match.change, comparison.objective)},
                                       {"label", full_label(match.after->read().which)}});
  if (match.ratio) step["ratio"] = match.ratio->median;
}

// The changes from each run to the next; and the cases that have crept, with no such step, from their best to the last
// run.
Json steps_through(const std::vector<Results>& runs) {
  Json steps = Json::array();
  std::vector<RunComparison> with_last;
  std::vector<size_t> numbers;
  std::map<uint64_t, size_t> last_step;
  for (size_t i = 0; i + 1 < runs.size(); ++i) {
    try {
      const RunComparison comparison = compare_runs(runs[i], runs[i + 1], usual_threshold);
      for (const Match& match : comparison.matches) {
        add_step(steps, match, comparison, i, i + 1);
        if (match.change <= Change::slower) last_step[match.after->id] = i + 1;
      }
      with_last.push_back(compare_runs(runs[i], runs.back(), usual_threshold));
      numbers.push_back(i);
    } catch (const UserError&) {  // "What changed" says why two runs cannot be compared.
    }
  }
  if (with_last.empty()) return steps;
  const RunComparison overall = against_best_of(std::move(with_last));
  for (const Match& match : overall.matches) {
    const size_t from = numbers[match.earlier_run];
    if (match.change == Change::slower && last_step[match.after->id] <= from)
      add_step(steps, match, overall, from, runs.size() - 1);
  }
  return steps;
}

}  // namespace

Json history_of(const std::vector<Results>& runs) {
  std::map<uint64_t, size_t> places;
  std::vector<ProblemHistory> problems;
  for (size_t i = 0; i < runs.size(); ++i) {
    for (const Summary& summary : runs[i].records->summaries()) {
      if (summary.status != Status::ok || !summary.has_time()) continue;
      const auto [place, is_new] = places.try_emplace(summary.contest(), problems.size());
      if (is_new) problems.emplace_back();
      problems[place->second].try_emplace(summary.id, runs.size()).first->second[i] = &summary;
    }
  }
  Json charts = Json::array();
  size_t left_out = 0;
  for (const ProblemHistory& problem : problems) {
    if (charts.size() == most_histories) {
      ++left_out;
    } else if (Json chart = chart_of(problem); !chart.is_null()) {
      charts.push_back(std::move(chart));
    }
  }
  if (charts.empty()) return nullptr;
  return {{"charts", std::move(charts)}, {"left_out", left_out}, {"steps", steps_through(runs)}};
}

}  // namespace warpsweep::html
