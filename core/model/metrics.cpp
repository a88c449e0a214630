#include "model/metrics.hpp"

#include <algorithm>
#include <array>

namespace warpsweep {
namespace {

constexpr bool rate = true;

constexpr auto metric_table = std::to_array<MetricInfo>({
    {"time", Unit::seconds, Better::lower, "time"},
    {"time_low", Unit::seconds, Better::lower},
    {"time_high", Unit::seconds, Better::lower},
    {"bandwidth", Unit::bytes_per_second, Better::higher, "GB/s", rate},
    {"peak_fraction", Unit::fraction, Better::higher, "of peak", rate},
    {"item_rate", Unit::per_second, Better::higher, "", rate},
    {"flop_rate", Unit::per_second, Better::higher, "GFLOP/s", rate},
    {"sm_clock", Unit::hertz},
    {"occupancy", Unit::fraction, Better::neither, "occupancy"},
    {"waves", Unit::ratio},
    {"registers", Unit::count, Better::neither, "registers"},
    {"shared_bytes", Unit::bytes},
    {"local_bytes", Unit::bytes, Better::lower},
    {"load_requests", Unit::count, Better::lower},
    {"load_sectors", Unit::count, Better::lower},
    {"load_efficiency", Unit::fraction, Better::higher, "load efficiency"},
    {"shared_load_requests", Unit::count, Better::lower},
    {"shared_load_wavefronts", Unit::count, Better::lower},
    {"load_bank_conflicts", Unit::count, Better::lower},
    {"store_requests", Unit::count, Better::lower},
    {"store_sectors", Unit::count, Better::lower},
    {"store_efficiency", Unit::fraction, Better::higher, "store efficiency"},
    {"shared_store_requests", Unit::count, Better::lower},
    {"shared_store_wavefronts", Unit::count, Better::lower},
    {"store_bank_conflicts", Unit::count, Better::lower},
    {"bank_conflicts", Unit::count, Better::lower, "bank conflicts"},
    {"active_lanes", Unit::ratio, Better::higher, "active lanes, of 32"},
    {worst_error_metric, Unit::fraction, Better::lower},
    {mean_error_metric, Unit::ratio, Better::lower},
    {events_time_metric, Unit::seconds, Better::lower},
    {unranked_time_metric, Unit::seconds, Better::lower},
    {kernel_count_metric, Unit::count},
    {joules_metric, Unit::ratio, Better::lower, "energy"},
    {watts_metric, Unit::ratio},
});

}  // namespace

std::span<const MetricInfo> runner_metrics() { return metric_table; }

const MetricInfo* find_runner_metric(std::string_view name) {
  const auto* found = std::ranges::find(metric_table, name, &MetricInfo::name);
  return found == metric_table.end() ? nullptr : found;
}

bool is_hardware_counter(std::string_view name) { return name.find("__") != name.npos && name.find('.') != name.npos; }

}  // namespace warpsweep
