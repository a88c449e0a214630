#include "report/html/metric_data.hpp"

#include <fmt/format.h>

#include <cmath>

namespace warpsweep::html {

Json metric_descriptions() {
  constexpr std::array units{"seconds", "bytes_per_second", "per_second", "hertz", "bytes",
                             "count",   "fraction",         "ratio"};
  constexpr std::array directions{"lower", "higher", ""};
  Json all = Json::array();
  for (const MetricInfo& info : runner_metrics()) {
    all.push_back({{"name", info.name},
                   {"label", info.label},
                   {"unit", info.name == joules_metric ? "joules" : units.at(static_cast<size_t>(info.unit))},
                   {"better", directions.at(static_cast<size_t>(info.better))}});
  }
  return all;
}

Json shown_metrics(const Outcome& outcome, const Objective& objective) {
  Json shown = Json::object();
  for (const auto& [name, value] : outcome.metrics) {
    const MetricInfo* info = find_runner_metric(name);
    if (info == nullptr || !info->label.empty() || name.starts_with("time_") || name == objective.metric)
      shown[name] = short_number(value);
  }
  return shown;
}

Json short_number(double value) {
  if (std::abs(value) < 1e18 && value == std::trunc(value)) return Json(static_cast<int64_t>(value));
  return std::strtod(fmt::format("{:.6g}", value).c_str(), nullptr);
}

}  // namespace warpsweep::html
