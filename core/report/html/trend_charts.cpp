#include <fmt/format.h>

#include <map>
#include <set>

#include "model/text.hpp"
#include "report/columns.hpp"
#include "report/html/charts.hpp"
#include "spec/expression.hpp"

namespace warpsweep::html {
namespace {

constexpr size_t fewest_points = 3;
constexpr size_t most_points = 500;
constexpr size_t most_lines = 12;
constexpr size_t most_trends = 8;

// A larger run is drawn from a sample of its races.
constexpr size_t most_cases_read = 40'000;
constexpr size_t most_contenders_read = 100;

// The metrics of each contender's fastest case.
struct SampledRace {
  Problem problem;
  double peak_bandwidth = 0;
  std::vector<std::pair<std::string, Outcome>> contenders{};
};
using Family = std::vector<SampledRace>;
using Points = std::map<double, const Outcome*>;

SampledRace read_race(const Race& race) {
  SampledRace sampled{race.problem()};
  for (const Entry& entry : best_of_each(race)) {
    if (sampled.contenders.size() == most_contenders_read) break;
    Record record = entry.summary->read();
    sampled.peak_bandwidth = record.device.peak_bandwidth;
    sampled.contenders.emplace_back(contender_name(record), Outcome{.metrics = std::move(record.outcome.metrics)});
  }
  return sampled;
}

// The number that takes the most values, if it takes enough.
std::optional<size_t> swept_parameter(const Family& races) {
  std::optional<size_t> swept;
  size_t most = fewest_points - 1;
  for (size_t i = 0; i < races.front().problem.params.size(); ++i) {
    std::set<Value> values;
    for (const SampledRace& race : races) values.insert(race.problem.params[i].value);
    if (values.size() <= most || std::holds_alternative<std::string>(*values.begin())) continue;
    most = values.size();
    swept = i;
  }
  return swept;
}

// The other parameters that tell lines apart. One that follows from the swept one, as `cols: rows` does, is not such.
std::vector<size_t> free_parameters(const Family& races, size_t swept) {
  std::vector<size_t> free;
  for (size_t i = 0; i < races.front().problem.params.size(); ++i) {
    std::map<Value, Value> follows;
    const auto strays = [&](const SampledRace& race) {
      const Settings& params = race.problem.params;
      return follows.try_emplace(params[swept].value, params[i].value).first->second != params[i].value;
    };
    if (std::ranges::any_of(races, strays)) free.push_back(i);
  }
  return free;
}

// The plugin's own metric, if it has one. On the emulator, the first counter that varies.
std::string metric_to_draw(const Family& races) {
  std::map<std::string, std::set<double>> values;
  for (const SampledRace& race : races) {
    for (const auto& [contender, outcome] : race.contenders) {
      for (const auto& [name, value] : outcome.metrics) {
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

Json series_of(const std::map<std::string, Points>& lines, const std::string& metric) {
  Json all = Json::array();
  for (const auto& [name, points] : lines) {
    if (all.size() == most_lines) break;
    Json series{{"name", name}};
    size_t number = 0;
    for (const auto& [x, outcome] : points) {
      if (number++ % ((points.size() - 1) / most_points + 1) != 0 || !outcome->metric(metric)) continue;
      series["x"].push_back(x);
      series["y"].push_back(*outcome->metric(metric));
    }
    if (series.contains("x")) all.push_back(std::move(series));
  }
  return all;
}

void add_lines(Json& charts, const Family& races, const std::string& title) {
  const std::optional<size_t> swept = swept_parameter(races);
  const std::string metric = swept ? metric_to_draw(races) : "";
  if (metric.empty()) return;
  const std::vector<size_t> free = free_parameters(races, *swept);
  std::map<Settings, std::map<std::string, Points>> groups;
  for (const SampledRace& race : races) {
    const Settings& params = race.problem.params;
    Settings group;
    for (const size_t i : free) group.push_back(params[i]);
    for (const auto& [contender, outcome] : race.contenders)
      groups[group][contender][to_real(params[*swept].value, {}, "")] = &outcome;
  }
  const std::string& axis = races.front().problem.params[*swept].name;
  for (const auto& [group, lines] : groups) {
    const bool is_a_trend =
        std::ranges::any_of(lines, [](const auto& line) { return line.second.size() >= fewest_points; });
    if (!is_a_trend || charts.size() >= most_trends) continue;
    charts.push_back({{"kind", "lines"},
                      {"title", fmt::format("{}: {} by {}", problem_label({title, group}), metric, axis)},
                      {"x", axis},
                      {"metric", metric},
                      {"series", series_of(lines, metric)}});
  }
}

void add_roofline(Json& charts, const Family& races, const std::string& title) {
  std::map<std::string, Points> lines;
  double peak = 0;
  for (const SampledRace& race : races) {
    for (const auto& [contender, outcome] : race.contenders) {
      const std::optional<double> flops = outcome.metric("flop_rate");
      const std::optional<double> bytes = outcome.metric("bandwidth");
      if (flops && bytes) lines[contender][static_cast<float>(*flops / *bytes)] = &outcome;
      peak = race.peak_bandwidth;
    }
  }
  if (std::ranges::none_of(lines, [](const auto& line) { return line.second.size() >= fewest_points; })) return;
  charts.push_back({{"kind", "roofline"},
                    {"title", title + ": the roofline"},
                    {"peak_bandwidth", peak},
                    {"series", series_of(lines, "flop_rate")}});
}

}  // namespace

Json trend_charts(const Races& races) {
  size_t cases = 0;
  for (const Race& race : races) cases += std::clamp<size_t>(best_of_each(race).size(), 1, most_contenders_read);
  const size_t one_in = cases / most_cases_read + 1;
  // A benchmark that races a task may have other parameters, and its races are then a family of their own.
  std::map<std::tuple<std::string, std::string, std::vector<std::string>>, Family> families;
  std::set<std::string> devices;
  for (const Race& race : races) {
    devices.insert(race.device());
    if (race.any_case().problem % one_in != 0) continue;
    SampledRace sampled = read_race(race);
    families[{sampled.problem.benchmark, race.device(), names_of(sampled.problem.params)}].push_back(
        std::move(sampled));
  }
  Json charts = Json::array();
  for (const auto& [key, family] : families) {
    const std::string title = std::get<0>(key) + (devices.size() > 1 ? " on " + std::get<1>(key) : "");
    add_roofline(charts, family, title);
    add_lines(charts, family, title);
  }
  return charts;
}

}  // namespace warpsweep::html
