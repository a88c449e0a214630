#include <fmt/format.h>

#include <map>
#include <set>

#include "model/text.hpp"
#include "report/html/charts.hpp"
#include "report/text/columns.hpp"
#include "spec/expression.hpp"

namespace warpsweep::html {
namespace {

constexpr size_t fewest_points = 3;
constexpr size_t most_points = 500;
constexpr size_t most_lines = 12;
constexpr size_t most_trends = 100;

// A run with more cases than this is drawn from a sample of its contests.
constexpr size_t most_cases_read = 40'000;
constexpr size_t most_contenders_read = 100;

// A contender's fastest case in one contest.
struct Point {
  std::string contender;
  const Summary* summary = nullptr;
  Metrics metrics;
};
struct SampledContest {
  Problem problem;
  double peak_bandwidth = 0;
  std::vector<Point> points{};
};
// The contests of one task and GPU model that have the same parameter names, and so can share a chart.
using Family = std::vector<SampledContest>;

// A point's place in a line, with any other parameters that change along the line: "cols=64".
struct Plotted {
  const Point* point = nullptr;
  std::string beside;
};
using Line = std::map<double, Plotted>;
using Lines = std::map<std::string, Line>;

SampledContest read_contest(const Contest& contest) {
  SampledContest sampled{contest.problem()};
  for (const Entry& entry : best_of_each(contest)) {
    if (sampled.points.size() == most_contenders_read) break;
    Record record = entry.summary->read();
    sampled.peak_bandwidth = record.device.peak_bandwidth;
    sampled.points.push_back({contender_name(record), entry.summary, std::move(record.outcome.metrics)});
  }
  return sampled;
}

// The index of the numeric parameter that takes the most values, if it takes enough for a line.
std::optional<size_t> swept_parameter(const Family& contests) {
  std::optional<size_t> swept;
  size_t most = fewest_points - 1;
  for (size_t i = 0; i < contests.front().problem.params.size(); ++i) {
    std::set<Value> values;
    for (const SampledContest& contest : contests) values.insert(contest.problem.params[i].value);
    if (values.size() <= most || is_word(*values.begin())) continue;
    most = values.size();
    swept = i;
  }
  return swept;
}

// The parameters that split a family into charts: all but those that the swept parameter fixes, as in `cols: rows`.
std::vector<size_t> free_parameters(const Family& contests, size_t swept) {
  std::vector<size_t> free;
  for (size_t i = 0; i < contests.front().problem.params.size(); ++i) {
    std::map<Value, Value> follows;
    const auto strays = [&](const SampledContest& contest) {
      const Settings& params = contest.problem.params;
      return follows.try_emplace(params[swept].value, params[i].value).first->second != params[i].value;
    };
    if (std::ranges::any_of(contests, strays)) free.push_back(i);
  }
  return free;
}

// The plugin's own metric, if there is one. Otherwise the time, or on the emulator the first counter that varies.
std::string metric_to_draw(const Family& contests) {
  std::map<std::string, std::set<double>> values;
  for (const SampledContest& contest : contests) {
    for (const Point& point : contest.points) {
      for (const auto& [name, value] : point.metrics) {
        if (find_runner_metric(name) == nullptr && !is_hardware_counter(name)) return name;
        if (std::set<double>& seen = values[name]; seen.size() < 2) seen.insert(value);
      }
    }
  }
  for (const char* name : {"time", "bank_conflicts", "active_lanes", "load_sectors"}) {
    if (values[name].size() > 1) return name;
  }
  return "";
}

bool has_a_trend(const Lines& lines) {
  return std::ranges::any_of(lines, [](const auto& line) { return line.second.size() >= fewest_points; });
}

void add_chart(Trends& trends, Json chart, const Lines& lines, const std::string& metric) {
  if (trends.charts.size() == most_trends) {
    ++trends.left_out;
    return;
  }
  size_t widest_step = 1;
  for (const auto& [name, line] : lines) {
    if (chart["series"].size() == most_lines) break;
    Json series = coloured_as(*line.begin()->second.point->summary, {{"name", name}});
    const size_t step = (line.size() - 1) / most_points + 1;
    widest_step = std::max(widest_step, step);
    size_t number = 0;
    for (const auto& [x, plotted] : line) {
      if (number++ % step != 0) continue;
      series["x"].push_back(x);
      series["y"].push_back(short_number(plotted.point->metrics.at(metric)));
      series["beside"].push_back(plotted.beside);
    }
    chart["series"].push_back(std::move(series));
  }
  if (lines.size() > most_lines) chart["notes"].push_back(fmt::format("Only {} of the lines are drawn.", most_lines));
  if (widest_step > 1) chart["notes"].push_back(fmt::format("One point in {} is drawn.", widest_step));
  trends.charts.push_back(std::move(chart));
}

// Adds one chart, of contests that differ only in the swept parameter and the parameters that follow from it.
void add_line_chart(Trends& trends, const std::vector<const SampledContest*>& contests, size_t swept,
                    const std::string& metric, const std::string& title) {
  const Settings& first = contests.front()->problem.params;
  Settings fixed;
  std::vector<size_t> followers;
  Json follower_names = Json::array();
  for (size_t i = 0; i < first.size(); ++i) {
    if (std::ranges::all_of(contests,
                            [&](const SampledContest* contest) { return contest->problem.params[i] == first[i]; })) {
      fixed.push_back(first[i]);
    } else if (i != swept) {
      followers.push_back(i);
      follower_names.push_back(first[i].name);
    }
  }
  Lines lines;
  for (const SampledContest* contest : contests) {
    const Settings& params = contest->problem.params;
    Settings beside;
    for (const size_t i : followers) beside.push_back(params[i]);
    for (const Point& point : contest->points) {
      if (point.metrics.contains(metric))
        lines[point.contender][to_real(params[swept].value, {}, "")] = {&point, to_text(beside)};
    }
  }
  if (!has_a_trend(lines)) return;
  const std::string& axis = first[swept].name;
  add_chart(trends,
            {{"kind", "lines"},
             {"title", fmt::format("{}: {} by {}", problem_label({title, fixed}), metric, axis)},
             {"x", axis},
             {"followers", follower_names},
             {"metric", metric}},
            lines, metric);
}

void add_line_charts(Trends& trends, const Family& contests, const std::string& title) {
  const std::optional<size_t> swept = swept_parameter(contests);
  const std::string metric = swept ? metric_to_draw(contests) : "";
  if (metric.empty()) return;
  const std::vector<size_t> free = free_parameters(contests, *swept);
  std::map<Settings, std::vector<const SampledContest*>> groups;
  for (const SampledContest& contest : contests) {
    Settings group;
    for (const size_t i : free) group.push_back(contest.problem.params[i]);
    groups[group].push_back(&contest);
  }
  for (const auto& [group, its_contests] : groups) add_line_chart(trends, its_contests, *swept, metric, title);
}

void add_roofline(Trends& trends, const Family& contests, const std::string& title) {
  Lines lines;
  double peak = 0;
  for (const SampledContest& contest : contests) {
    for (const Point& point : contest.points) {
      const Metrics& metrics = point.metrics;
      if (!metrics.contains("flop_rate") || !metrics.contains("bandwidth")) continue;
      const auto intensity = static_cast<float>(metrics.at("flop_rate") / metrics.at("bandwidth"));
      if (std::isfinite(intensity)) lines[point.contender][intensity] = {&point, to_text(contest.problem.params)};
      peak = contest.peak_bandwidth;
    }
  }
  if (has_a_trend(lines))
    add_chart(trends, {{"kind", "roofline"}, {"title", title + ": the roofline"}, {"peak_bandwidth", peak}}, lines,
              "flop_rate");
}

}  // namespace

Trends trend_charts(const Contests& contests) {
  size_t cases = 0;
  for (const Contest& contest : contests)
    cases += std::clamp<size_t>(best_of_each(contest).size(), 1, most_contenders_read);
  const size_t one_in = cases / most_cases_read + 1;
  // Two benchmarks of one task may have different parameters, and their contests then form separate families.
  std::map<std::tuple<std::string, std::string, std::vector<std::string>>, Family> families;
  std::set<std::string> devices;
  for (const Contest& contest : contests) {
    devices.insert(contest.device());
    if (contest.any_case().problem % one_in != 0) continue;
    SampledContest sampled = read_contest(contest);
    families[{sampled.problem.benchmark, contest.device(), names_of(sampled.problem.params)}].push_back(
        std::move(sampled));
  }
  Trends trends;
  for (const auto& [key, family] : families) {
    const std::string title = std::get<0>(key) + (devices.size() > 1 ? " on " + std::get<1>(key) : "");
    add_roofline(trends, family, title);
    add_line_charts(trends, family, title);
  }
  if (one_in > 1) {
    for (Json& chart : trends.charts)
      chart["notes"].push_back(fmt::format("It is drawn from about one problem in {}.", one_in));
  }
  return trends;
}

}  // namespace warpsweep::html
