#include <fmt/format.h>

#include <set>
#include <unordered_set>

#include "model/text.hpp"
#include "report/html/charts.hpp"
#include "report/text/columns.hpp"
#include "report/text/shape_maps.hpp"

namespace warpsweep::html {
namespace {

constexpr size_t fewest_map_cells = 9;
constexpr size_t most_maps = 8;
constexpr size_t most_timelines = 6;

Json bar_chart(const Contest& contest, const Objective& objective, size_t room) {
  const std::vector<Entry> shown = entries_to_draw(contest, room);
  Json chart{{"kind", "bars"}, {"title", "Each case"}};
  if (shown.size() < contest.entries.size()) {
    chart["title"] = contest.best != nullptr ? "The best cases of each variant" : "Some cases of each variant";
    chart["notes"] = {fmt::format("These are {} of the {} cases that are ok.", shown.size(), contest.entries.size())};
  }
  for (const auto& [summary, rank, is_barred] : shown) {
    const Record record = summary->read();
    chart["bars"].push_back(coloured_as(*summary, {{"label", case_name(record)},
                                                   {"contender", contender_name(record)},
                                                   {"rank", rank},
                                                   {"metrics", shown_metrics(record.outcome, objective)}}));
  }
  return chart;
}

// A map of more than `most_cells` keeps only every nth grid, and gives n as `one_in`.
Json shape_map_data(const std::string& name, const ShapeMap& shapes, size_t most_cells) {
  const size_t stride = (shapes.rows.size() * shapes.blocks.size() - 1) / most_cells + 1;
  Json map = coloured_as(*shapes.rows.begin()->second.begin()->second.summary, {{"name", name}, {"one_in", stride}});
  for (const Dim3& block : shapes.blocks) map["blocks"].push_back(to_text(block));
  size_t number = 0;
  for (const auto& [grid, times] : shapes.rows) {
    if (number++ % stride != 0) continue;
    map["grids"].push_back(grid.second);
    Json& row = map["times"].emplace_back();
    for (const Dim3& block : shapes.blocks)
      row.push_back(times.contains(block) ? short_number(times.at(block).summary->time.median) : Json());
  }
  return map;
}

double best_time_in(const ShapeMap& shapes) {
  double best = HUGE_VAL;
  for (const auto& [grid, times] : shapes.rows) {
    for (const auto& [block, entry] : times) best = std::min(best, entry.summary->time.median);
  }
  return best;
}

void add_shape_chart(Json& charts, const Contest& contest, size_t most_cells) {
  std::multimap<double, std::pair<std::string, ShapeMap>> fastest_first;
  for (const auto& [name, shapes] : shape_maps(contest)) {
    if (shapes.rows.size() * shapes.blocks.size() >= fewest_map_cells)
      fastest_first.emplace(best_time_in(shapes), std::pair(name, shapes));
  }
  if (fastest_first.empty()) return;
  const size_t count = std::min(fastest_first.size(), most_maps);
  Json& chart = charts.emplace_back(Json{{"kind", "shapes"}, {"title", "Time by launch shape"}});
  if (count < fastest_first.size())
    chart["notes"] = {fmt::format("Only the {} fastest variants have this chart.", count)};
  for (const auto& [time, map] : fastest_first) {
    if (chart["maps"].size() < count)
      chart["maps"].push_back(shape_map_data(map.first, map.second, most_cells / count));
  }
}

void add_timelines(Json& charts, const Contest& contest) {
  std::set<std::string> variants;
  size_t count = 0;
  Json lanes;
  for (const auto& [summary, rank, is_barred] : contest.entries) {
    if (!variants.insert(summary->labels->variant).second) continue;
    const Record record = summary->read();
    if (record.outcome.timeline.empty() || ++count > most_timelines) continue;
    Json& lane = lanes.emplace_back(Json{{"label", case_name(record)}, {"median", summary->time.median}});
    for (const auto& [label, stream, start, end] : record.outcome.timeline) {
      lane["operations"].push_back(
          {{"label", label}, {"stream", stream}, {"start", short_number(start)}, {"end", short_number(end)}});
    }
  }
  if (lanes.empty()) return;
  Json& chart = charts.emplace_back(Json{
      {"kind", "timeline"}, {"title", "When each kernel and copy ran, with a row for each stream"}, {"cases", lanes}});
  if (count > lanes.size())
    chart["notes"] = {fmt::format("These are the fastest {} of {} variants.", lanes.size(), count)};
}

}  // namespace

ContestAllowance allowance_for(size_t contests) {
  const auto share = [&](size_t of_page, size_t least, size_t most) {
    return std::clamp(of_page / std::max<size_t>(contests, 1), least, most);
  };
  return {
      .bars = share(4000, 8, 24), .map_cells = share(100'000, 200, 16'384), .tuning_cases = share(60'000, 120, 20'000)};
}

std::vector<Entry> best_of_each(const Contest& contest) {
  std::vector<Entry> best;
  std::unordered_set<uint64_t> seen;
  std::ranges::copy_if(contest.entries, std::back_inserter(best),
                       [&](const Entry& entry) { return seen.insert(entry.summary->contender).second; });
  return best;
}

Json coloured_as(const Summary& summary, Json drawn) {
  drawn["variant"] = summary.labels->variant;
  if (summary.labels->role == Role::yardstick) drawn["yardstick"] = true;
  return drawn;
}

std::vector<Entry> entries_to_draw(const Contest& contest, size_t room) {
  if (contest.entries.size() <= room) return contest.entries;
  const std::vector<Entry> best = best_of_each(contest);
  std::set<std::string> variants;
  for (const Entry& entry : best) variants.insert(entry.summary->labels->variant);
  std::vector<Entry> shown;
  for (const Entry& entry : best) {
    if (variants.erase(entry.summary->labels->variant) > 0 || shown.size() + variants.size() < room)
      shown.push_back(entry);
  }
  if (contest.best != nullptr) return shown;
  // With no times there is no chart of launch shapes, so cases with other shapes take the room that is left.
  for (size_t i = 0; i < contest.entries.size() && shown.size() < room; ++i) {
    if (std::ranges::count(shown, contest.entries[i].summary, &Entry::summary) == 0)
      shown.push_back(contest.entries[i]);
  }
  std::ranges::sort(shown, {}, [](const Entry& entry) { return entry.summary->position; });
  return shown;
}

Json contest_charts(const Contest& contest, const Objective& objective, const ContestAllowance& allowance) {
  Json charts = Json::array();
  if (!contest.entries.empty()) charts.push_back(bar_chart(contest, objective, allowance.bars));
  add_shape_chart(charts, contest, allowance.map_cells);
  add_timelines(charts, contest);
  return charts;
}

}  // namespace warpsweep::html
