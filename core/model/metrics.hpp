// The metrics that the runner supplies: their names, units and labels.
#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>

namespace warpsweep {

using Metrics = std::map<std::string, double, std::less<>>;

enum class Unit { seconds, bytes_per_second, per_second, hertz, bytes, count, fraction, ratio };
enum class Better { lower, higher, neither };

struct MetricInfo {
  std::string_view name;
  Unit unit = Unit::count;
  Better better = Better::neither;
  std::string_view label;  // For the web page, which shows only those that have one.
  bool is_rate = false;    // It is an amount of work over the time, so it is as uncertain as the time.
};

// The largest error of any element in any launch, as a share of what is allowed.
constexpr const char* worst_error_metric = "error.worst";
// The mean relative error of the least exact output. See Accuracy.
constexpr const char* mean_error_metric = "error.mean";
// The time between two events, of a case whose `time` is from another timer.
constexpr const char* events_time_metric = "time.events";
// The other timer's time, where a rival lacks one and `time` is therefore the time between two events.
constexpr const char* unranked_time_metric = "time.unranked";
// How many kernels one launch of a variant starts, with those of libraries.
constexpr const char* kernel_count_metric = "kernels.count";
// Of the whole card: for one launch, and while launches follow one another.
constexpr const char* joules_metric = "energy.joules";
constexpr const char* watts_metric = "energy.watts";

// In the order that reports give them. A plugin's own metric may have any other name with no dot, so a new one here
// needs a dot.
std::span<const MetricInfo> runner_metrics();
// Null for a plugin's own metric, or a hardware counter.
const MetricInfo* find_runner_metric(std::string_view name);

// As Nsight Compute names them: "dram__bytes_read.sum".
bool is_hardware_counter(std::string_view name);

}  // namespace warpsweep
