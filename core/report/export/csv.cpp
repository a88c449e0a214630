#include "report/export/csv.hpp"

#include <functional>
#include <unordered_set>

#include "model/text.hpp"

namespace warpsweep {
namespace {

// A spreadsheet runs a cell that starts like a formula, even in quotes; an apostrophe keeps it text.
std::string text_cell(const std::string& text) {
  const std::string_view start = trimmed(text).substr(0, 1);
  const bool like_formula = !start.empty() && contains(std::string_view("=+-@"), start.front());
  std::string safe = like_formula ? "'" + text : text;
  if (safe.find_first_of(",;\t\"\r\n") == std::string::npos) return safe;
  std::string quoted = "\"";
  for (const char c : safe) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + '"';
}

std::string setting_cell(const Settings& settings, const std::string& name) {
  const Setting* setting = find_named(settings, name);
  if (setting == nullptr) return "";
  const auto* word = std::get_if<std::string>(&setting->value);
  return word != nullptr ? text_cell(*word) : to_text(setting->value);
}

// "inputs: passed | bounds: convicted". Empty for a case that is not audited.
std::string passes_of(const Record& record) {
  std::vector<std::string> passes;
  for (const PassResult& pass : record.outcome.audit.value_or(Audit{}).passes)
    passes.push_back(std::string(to_text(pass.pass)).append(": ").append(pass_end_names.at(size_t(pass.end))));
  return join(passes, " | ");
}

struct Field {
  std::string name;
  std::function<std::string(const Record&)> cell;
};

// The columns that depend on what was run.
struct FoundFields {
  std::vector<Field> params, knobs, metrics;
  std::unordered_set<std::string> known;  // The names seen so far, each prefixed with p, k or m for its kind.

  void learn(const Record& record) {
    for (const Setting& param : record.which.problem->params) {
      if (!known.insert("p" + lower(param.name)).second) continue;
      params.push_back({"params." + param.name, [name = param.name](const Record& one) {
                          return setting_cell(one.which.problem->params, name);
                        }});
    }
    for (const Setting& knob : record.which.knobs) {
      if (!known.insert("k" + lower(knob.name)).second) continue;
      knobs.push_back({"knobs." + knob.name,
                       [name = knob.name](const Record& one) { return setting_cell(one.which.knobs, name); }});
    }
    for (const auto& metric : record.outcome.metrics) {
      if (!known.insert("m" + lower(metric.first)).second) continue;
      metrics.push_back({find_runner_metric(metric.first) != nullptr ? metric.first : "metrics." + metric.first,
                         [name = metric.first](const Record& one) {
                           return one.outcome.metric(name) ? to_text(Value(*one.outcome.metric(name))) : "";
                         }});
    }
  }
};

std::vector<Field> fields_for(const std::vector<Results>& runs) {
  FoundFields found;
  for (const Results& run : runs) {
    for (const Summary& summary : run.records->summaries()) found.learn(summary.read());
  }
  std::ranges::stable_sort(found.metrics, {}, [](const Field& metric) {
    return std::ranges::find(runner_metrics(), metric.name, &MetricInfo::name);
  });

  std::vector<Field> fields;
  const auto add = [&](const char* name, auto text) {
    fields.push_back({name, [text](const Record& record) { return text_cell(std::string(text(record))); }});
  };
  const auto add_all = [&](const std::vector<Field>& more) { fields.insert(fields.end(), more.begin(), more.end()); };
  add("case", [](const Record& r) { return to_hex(r.which.id); });
  add("benchmark", [](const Record& r) { return r.which.problem->benchmark; });
  add("variant", [](const Record& r) { return r.which.variant; });
  add_all(found.params);
  add_all(found.knobs);
  add("launch.grid", [](const Record& r) { return r.which.launch.value_or(Launch{}).grid; });
  add("launch.block", [](const Record& r) { return r.which.launch.value_or(Launch{}).block; });
  add("grid", [](const Record& r) { return r.outcome.grid ? to_text(*r.outcome.grid) : ""; });
  add("block", [](const Record& r) { return r.outcome.block ? to_text(*r.outcome.block) : ""; });
  add("task", [](const Record& r) { return r.task; });
  add("role", [](const Record& r) { return r.role == Role::yardstick ? "yardstick" : "contender"; });
  add("status", [](const Record& r) { return to_text(r.outcome.status); });
  add("verified", [](const Record& r) { return r.outcome.verified ? "true" : "false"; });
  add_all(found.metrics);
  add("occupancy_limit", [](const Record& r) { return r.outcome.occupancy_limit; });
  add("message", [](const Record& r) { return r.outcome.message; });
  add("warnings", [](const Record& r) { return join(r.outcome.cautions(), " | "); });
  add("audit", passes_of);
  add("attempt", [](const Record& r) { return std::to_string(r.attempt); });
  add("device", [](const Record& r) { return r.device.name; });
  add("device_uuid", [](const Record& r) { return r.device.uuid; });
  add("host", [](const Record& r) { return r.host; });
  add("job", [](const Record& r) { return r.job; });
  add("at", [](const Record& r) { return r.at; });
  return fields;
}

}  // namespace

void write_csv(std::ostream& out, const std::vector<Results>& runs) {
  const std::vector<Field> fields = fields_for(runs);
  for (const Field& field : fields) out << text_cell(field.name) << ',';
  out << "run\n";
  for (const Results& run : runs) {
    for (const Summary& summary : run.records->summaries()) {
      const Record record = summary.read();
      for (const Field& field : fields) out << field.cell(record) << ',';
      out << text_cell(run.run) << '\n';
    }
  }
}

}  // namespace warpsweep
