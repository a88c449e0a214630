#include <fmt/format.h>

#include <map>
#include <set>
#include <unordered_map>
#include <unordered_set>

#include "report/columns.hpp"
#include "report/html/charts.hpp"
#include "report/shape_maps.hpp"

namespace warpsweep::html {
namespace {

constexpr size_t most_bars = 24;
constexpr size_t most_map_cells = 4096;
constexpr size_t most_maps = 4;
constexpr size_t most_timelines = 6;
constexpr size_t most_shared_problems = 12;

Json bar_of(const Entry& entry) {
  const Record record = entry.summary->read();
  return {{"label", case_name(record)},
          {"rank", entry.rank},
          {"yardstick", record.role == Role::yardstick},
          {"metrics", record.outcome.metrics}};
}

// Every case if there is room; or else the best of each variant, and of its knobs' values as far as room allows.
std::vector<Entry> entries_to_draw(const Race& race) {
  if (race.entries.size() <= most_bars) return race.entries;
  std::vector<Entry> shown;
  std::set<std::string> variants;
  for (const Entry& entry : best_of_each(race)) {
    if (variants.insert(entry.summary->labels->variant).second || shown.size() < most_bars) shown.push_back(entry);
  }
  return shown;
}

void add_shape_charts(Json& charts, const Race& race) {
  size_t drawn = 0;
  for (const auto& [name, shapes] : shape_maps(race)) {
    const size_t cells = shapes.rows.size() * shapes.blocks.size();
    if (cells < 9 || ++drawn > most_maps) continue;
    // A huge sweep keeps every so many of its grids.
    const size_t stride = (cells - 1) / most_map_cells + 1;
    Json chart{{"kind", "shapes"},
               {"title", name + ", by launch shape" + (stride > 1 ? fmt::format(" (one grid in {})", stride) : "")}};
    for (const Dim3& block : shapes.blocks) chart["blocks"].push_back(to_text(block));
    size_t number = 0;
    for (const auto& [grid, times] : shapes.rows) {
      if (number++ % stride != 0) continue;
      chart["grids"].push_back(grid.second);
      Json& row = chart["times"].emplace_back();
      for (const Dim3& block : shapes.blocks)
        row.push_back(times.contains(block) ? Json(times.at(block).summary->time.median) : Json());
    }
    charts.push_back(std::move(chart));
  }
}

void add_timelines(Json& charts, const Race& race) {
  std::set<std::string> variants;
  Json lanes;
  for (const auto& [summary, rank] : race.entries) {
    if (lanes.size() == most_timelines || !variants.insert(summary->labels->variant).second) continue;
    const Record record = summary->read();
    if (record.outcome.timeline.empty()) continue;
    Json& lane = lanes.emplace_back(Json{{"label", case_name(record)}});
    for (const auto& [label, stream, start, end] : record.outcome.timeline)
      lane["operations"].push_back({{"label", label}, {"stream", stream}, {"start", start}, {"end", end}});
  }
  if (!lanes.empty())
    charts.push_back({{"kind", "timeline"},
                      {"title", "When each kernel and copy ran, with a row for each stream"},
                      {"cases", lanes}});
}

Json series_for(const Results& run, const Race& race) {
  Json series{{"name", run.run + ", on " + race.device()}};
  for (const Entry& entry : best_of_each(race)) {
    if (series["bars"].size() == most_bars) break;
    series["bars"].emplace_back(bar_of(entry))["label"] = contender_name(entry.summary->read());
  }
  return series;
}

}  // namespace

std::vector<Entry> best_of_each(const Race& race) {
  std::vector<Entry> best;
  std::unordered_set<uint64_t> seen;
  std::ranges::copy_if(race.entries, std::back_inserter(best),
                       [&](const Entry& entry) { return seen.insert(entry.summary->contender).second; });
  return best;
}

void add_search_charts(Json& charts, const SearchFindings& findings, const Objective& objective) {
  if (findings.improvements.empty()) return;
  Json effects{{"kind", "effects"}, {"title", "Which knobs mattered"}, {"metric", objective.metric}};
  for (const auto& [name, share, best_value, best_otherwise] : findings.effects) {
    Json& bar = effects["effects"].emplace_back(Json{{"name", name}, {"share", share}, {"best", best_value}});
    if (best_otherwise) bar["otherwise"] = *best_otherwise;
  }
  if (!findings.effects.empty()) charts.insert(charts.begin(), std::move(effects));
  Json steps{
      {"kind", "improvements"}, {"title", "The best so far"}, {"metric", objective.metric}, {"tried", findings.tried}};
  for (const auto& [cases, value] : findings.improvements) {
    steps["cases"].push_back(cases);
    steps["values"].push_back(value);
  }
  charts.insert(charts.begin(), std::move(steps));
}

Json race_charts(const Race& race, const Objective& objective) {
  Json charts = Json::array();
  const std::vector<Entry> shown = entries_to_draw(race);
  if (shown.size() > 1) {
    Json chart{{"kind", "bars"},
               {"objective", objective.metric},
               {"title", shown.size() < race.entries.size()
                             ? fmt::format("The best of each variant, of {} cases", race.entries.size())
                             : "Each case"}};
    for (const Entry& entry : shown) chart["bars"].push_back(bar_of(entry));
    charts.push_back(std::move(chart));
  }
  add_shape_charts(charts, race);
  add_timelines(charts, race);
  return charts;
}

Json side_by_side_charts(const std::vector<Results>& runs, const std::vector<Races>& races) {
  std::vector<const Race*> shared;
  std::unordered_map<uint64_t, size_t> sharers;
  for (const Races& of_run : races) {
    for (const Race& race : of_run) {
      if (race.best != nullptr && race.best->has_time() && ++sharers[race.best->problem] == 2 &&
          shared.size() < most_shared_problems)
        shared.push_back(&race);
    }
  }
  Json charts = Json::array();
  for (const Race* example : shared) {
    Json& chart = charts.emplace_back(
        Json{{"kind", "runs"}, {"title", problem_label(example->problem()) + ": the best of each variant"}});
    for (size_t run = 0; run < runs.size(); ++run) {
      for (const Race& race : races[run]) {
        if (race.best != nullptr && race.best->has_time() && race.best->problem == example->best->problem)
          chart["series"].push_back(series_for(runs[run], race));
      }
    }
  }
  return charts;
}

}  // namespace warpsweep::html
