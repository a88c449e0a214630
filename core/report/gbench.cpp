#include "report/gbench.hpp"

#include <nlohmann/json.hpp>

namespace warpsweep {
namespace {

constexpr size_t most_repetitions = 32;

// "transpose/dtype:f32/rows:64/padded/block:32x8".
std::string gbench_name(const Case& which) {
  std::string name = full_label(which);

  std::ranges::replace(name, ' ', '/');
  std::ranges::replace(name, '=', ':');
  return name;
}

void add_rows(nlohmann::ordered_json& rows, const Record& record, size_t family) {
  const std::string name = gbench_name(record.which);
  const Outcome& outcome = record.outcome;
  const double median = *outcome.metric("time");
  const size_t repetitions = std::min(outcome.samples.size(), most_repetitions);
  const auto add = [&](const std::string& suffix, const nlohmann::ordered_json& kind, double seconds) {
    nlohmann::ordered_json row{{"name", name + suffix}, {"family_index", family},     {"per_family_instance_index", 0},
                               {"run_name", name},      {"repetitions", repetitions}, {"threads", 1},
                               {"iterations", 1},       {"real_time", 1e9 * seconds}, {"cpu_time", 1e9 * seconds},
                               {"time_unit", "ns"}};
    row.update(kind);
    for (const auto& [theirs, ours] : {std::pair{"bytes_per_second", "bandwidth"}, {"items_per_second", "item_rate"}}) {
      if (const std::optional<double> rate = outcome.metric(ours)) row[theirs] = *rate * median / seconds;
    }
    rows.push_back(std::move(row));
  };
  for (size_t i = 0; i < repetitions; ++i)
    add("", {{"run_type", "iteration"}, {"repetition_index", i}},
        outcome.samples[i * outcome.samples.size() / repetitions]);
  add("_median", {{"run_type", "aggregate"}, {"aggregate_name", "median"}, {"aggregate_unit", "time"}}, median);
}

}  // namespace

void write_gbench(std::ostream& out, const std::vector<Results>& runs) {
  nlohmann::ordered_json context{{"date", runs.front().manifest.created}, {"executable", "warpsweep"}};
  nlohmann::ordered_json rows = nlohmann::ordered_json::array();
  size_t family = 0;
  for (const Results& run : runs) {
    for (const Record& record : run.records) {
      if (!record.outcome.metric("time")) continue;
      if (family == 0) context.update({{"host_name", record.host}, {"gpu", record.device.name}});
      add_rows(rows, record, family++);
    }
  }
  if (family == 0) throw UserError("gbench's format holds only times, and no case here has one");
  out << nlohmann::ordered_json{{"context", context}, {"benchmarks", rows}}.dump(
             1, ' ', false, nlohmann::json::error_handler_t::replace)
      << '\n';
}

}  // namespace warpsweep
