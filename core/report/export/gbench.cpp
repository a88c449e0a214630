#include "report/export/gbench.hpp"

#include <nlohmann/json.hpp>

namespace warpsweep {
namespace {

// The fewest repetitions that Google Benchmark's compare.py takes for its U test. Every case gets the same number,
// since that tool's overall mean is taken over rows.
constexpr size_t repetitions = 9;

// "transpose/dtype:f32/rows:64/padded/block:32x8".
std::string gbench_name(const Case& which) {
  std::string name = full_label(which);

  std::ranges::replace(name, ' ', '/');
  std::ranges::replace(name, '=', ':');
  return name;
}

std::string json_line(const nlohmann::ordered_json& json) {
  return json.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

// Writes a case's repetitions and then its median, with commas between the rows.
void write_rows(std::ostream& out, const Record& record, size_t family) {
  const std::string name = gbench_name(record.which);
  const Outcome& outcome = record.outcome;
  const double median = *outcome.metric("time");
  const std::vector<double> samples = outcome.samples.empty() ? std::vector{median} : outcome.samples;
  // One JSON object is reused for all the rows, since building it takes longer than writing it.
  nlohmann::ordered_json row{{"name", name},     {"family_index", family},     {"per_family_instance_index", 0},
                             {"run_name", name}, {"repetitions", repetitions}, {"threads", 1},
                             {"iterations", 1},  {"time_unit", "ns"},          {"run_type", "iteration"}};
  const auto write_row = [&](double seconds) {
    row["real_time"] = 1e9 * seconds;
    row["cpu_time"] = 1e9 * seconds;
    for (const auto& [theirs, ours] : {std::pair{"bytes_per_second", "bandwidth"}, {"items_per_second", "item_rate"}}) {
      if (const std::optional<double> rate = outcome.metric(ours)) row[theirs] = *rate * median / seconds;
    }
    out << "  " << json_line(row);
  };
  for (size_t i = 0; i < repetitions; ++i) {
    row["repetition_index"] = i;
    write_row(samples[(2 * i + 1) * samples.size() / (2 * repetitions)]);
    out << ",\n";
  }
  row.erase("repetition_index");
  row.update({{"name", name + "_median"},
              {"run_type", "aggregate"},
              {"aggregate_name", "median"},
              {"aggregate_unit", "time"}});
  write_row(median);
}

const Summary& first_timed(const std::vector<Results>& runs) {
  for (const Results& run : runs) {
    const auto found = std::ranges::find_if(run.records->summaries(), &Summary::has_time);
    if (found != run.records->summaries().end()) return *found;
  }
  throw UserError("gbench's format holds only times, and no case here has one");
}

}  // namespace

void require_times_for_gbench(const std::vector<Results>& runs) { first_timed(runs); }

void write_gbench(std::ostream& out, const std::vector<Results>& runs) {
  const Record first = first_timed(runs).read();
  out << "{\n \"context\": "
      << json_line({{"date", runs.front().manifest.created},
                    {"executable", "warpsweep"},
                    {"host_name", first.host},
                    {"gpu", first.device.name}})
      << ",\n \"benchmarks\": [\n";
  size_t family = 0;
  for (const Results& run : runs) {
    for (const Summary& summary : run.records->summaries()) {
      if (!summary.has_time()) continue;
      if (family > 0) out << ",\n";
      write_rows(out, summary.read(), family++);
    }
  }
  out << "\n ]\n}\n";
}

}  // namespace warpsweep
