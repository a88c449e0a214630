#include "results/phrases.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "model/text.hpp"

namespace warpsweep {

std::string time_text(double seconds) {
  const auto [scale, unit] = seconds < 0.99995e-3 ? std::pair{1e6, "µs"}
                             : seconds < 0.99995  ? std::pair{1e3, "ms"}
                                                  : std::pair{1.0, "s"};
  const double value = seconds * scale;
  return fmt::format("{:.{}f} {}", value, value < 9.9995 ? 3 : value < 99.995 ? 2 : 1, unit);
}

std::string metric_text(const std::string& name, double value) {
  const MetricInfo* info = find_runner_metric(name);
  if (info != nullptr && info->unit == Unit::seconds) return time_text(value);
  if (info != nullptr && info->unit == Unit::bytes_per_second) return fmt::format("{:.4g} GB/s", value / 1e9);
  return value == std::floor(value) && std::abs(value) < 1e15 ? fmt::format("{:.0f}", value)
                                                              : fmt::format("{:.4g}", value);
}

std::string objective_text(const Objective& objective, double value) {
  return (objective.metric == "time" ? "" : objective.metric + " ") + metric_text(objective.metric, value);
}

std::string count_text(double count) {
  return count < 1e9 ? fmt::format("{:.0f}", count) : fmt::format("{:.3g}", count);
}

std::string legal_text(const SpaceSize& size) {
  if (!size.is_estimate) return count_text(size.legal);
  const double unit = std::pow(10, std::max(std::floor(std::log10(size.legal)) - 1, 0.0));
  return "about " + count_text(std::round(size.legal / unit) * unit);
}

std::string short_id(const Case& which) { return to_hex(which.id).substr(0, 8); }

std::string printable(std::string_view text) {
  std::string plain(text);
  std::ranges::replace_if(
      plain, [](unsigned char c) { return c < ' ' || c == 0x7f; }, ' ');
  return plain;
}

std::string outcome_line(const Record& record, const std::string& label) {
  const Outcome& outcome = record.outcome;
  const std::optional<double> time = outcome.metric("time");
  const std::string detail = time ? time_text(*time) : outcome.message;
  return printable(fmt::format("{:<7}  {}  {}{}{}", to_text(outcome.status), short_id(record.which), label,
                               detail.empty() ? "" : ": ", detail));
}

}  // namespace warpsweep
