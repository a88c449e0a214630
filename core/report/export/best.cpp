#include "report/export/best.hpp"

#include <fmt/format.h>

#include <map>
#include <nlohmann/json.hpp>

#include "model/text.hpp"
#include "plan/macros.hpp"
#include "report/text/columns.hpp"
#include "report/text/remarks.hpp"
#include "system/program.hpp"

namespace warpsweep {
namespace {

nlohmann::ordered_json object_of(const Settings& settings) {
  auto object = nlohmann::ordered_json::object();
  for (const auto& [name, value] : settings) {
    if (!is_macro(name))
      object[name] = std::visit([](const auto& held) { return nlohmann::ordered_json(held); }, value);
  }
  return object;
}

nlohmann::ordered_json sides_or_null(const std::optional<Dim3>& shape) {
  return shape ? nlohmann::ordered_json{shape->x, shape->y, shape->z} : nlohmann::ordered_json();
}

std::string flags_of(const Winner& winner) { return shell_line(winner.flags); }

std::string idle_remark_on(const Winner& winner, const IdleKnob& knob) {
  const bool is_left_out = is_macro(knob.name) && !contains(names_of(winner.macros), short_name(knob.name));
  return idle_remark(*winner.contest, knob) +
         (is_left_out ? ", so it is left to the source" : ", so any of them will do");
}

std::string settings_of(const Winner& winner) {
  const Case& which = winner.record->which;
  std::vector<std::string> words{"--set=variant=" + which.variant};
  for (const Settings* settings : {&which.problem->params, &which.knobs}) {
    for (const auto& [name, value] : *settings) {
      if (name != "data.hash")
        words.push_back(fmt::format("--set={}={}", is_macro(name) ? short_name(name) : name, to_text(value)));
    }
  }
  if (which.launch)
    words.insert(words.end(), {"--set=block=" + which.launch->block, "--set=grid=" + which.launch->grid});
  return shell_line(words);
}

}  // namespace

// A remark on an audit or a knob mostly holds for many problems, and is then made once.
std::vector<std::string> remarks_on(const std::vector<Winner>& winners) {
  std::vector<std::string> remarks;
  std::map<std::string, std::vector<const Contest*>> contests_of_remark;
  for (const Winner& winner : winners) {
    for (const std::string& remark : accuracy_remarks(*winner.contest))
      remarks.push_back(printable(fmt::format("accuracy in {}: {}", problem_label(winner.contest->problem()), remark)));
    for (const std::string& remark : audit_remarks(*winner.contest))
      contests_of_remark[remark].push_back(winner.contest);
    if (std::ranges::any_of(winner.contest->entries, [](const Entry& one) { return one.summary->was_gpu_shared; }))
      contests_of_remark["another process was using the GPU, so another case may be the quickest"].push_back(
          winner.contest);
    for (const IdleKnob& knob : winner.idle_knobs)
      contests_of_remark[idle_remark_on(winner, knob)].push_back(winner.contest);
  }
  for (const auto& [remark, contests] : contests_of_remark) {
    const std::string others = contests.size() > 1 ? " and " + counted(contests.size() - 1, "other problem") : "";
    remarks.push_back(
        printable(fmt::format("in {}{}: {}", problem_label(contests.front()->problem()), others, remark)));
  }
  return remarks;
}

void write_best_table(std::ostream& out, const std::vector<Winner>& winners) {
  const bool has_one_model = std::ranges::all_of(
      winners, [&](const Winner& winner) { return winner.contest->device() == winners.front().contest->device(); });
  std::vector<Column> columns{{"problem", Align::left, {}}, {"on", Align::left, {}},
                              {"winner", Align::left, {}},  {winners.front().objective.metric, Align::right, {}},
                              {"ties", Align::right, {}},   {"case", Align::left, {}}};
  for (const Winner& winner : winners) {
    const Contest* contest = winner.contest;
    const Objective& objective = winner.objective;
    const auto ties = contest->ties();
    const std::array cells{problem_label(contest->problem()),
                           has_one_model ? "" : contest->device(),
                           case_name(*winner.record),
                           metric_text(objective.metric, objective.value_of(contest->best->score)),
                           ties > 0 ? std::to_string(ties) : "",
                           short_id(winner.record->which)};
    for (size_t i = 0; i < cells.size(); ++i) columns[i].cells.push_back(cells.at(i));
  }
  out << lay_out(columns);
  for (const std::string& remark : remarks_on(winners)) out << remark << '\n';
}

void write_best_json(std::ostream& out, const std::vector<Winner>& winners) {
  auto all = nlohmann::ordered_json::array();
  for (const auto& [contest, record, macros, objective, idle_knobs, source, flags, is_cooperative, cluster] : winners) {
    auto defined = nlohmann::ordered_json::object();
    for (const auto& [name, text] : macros) {
      if (text) defined[name] = *text;
    }
    const Outcome& outcome = record->outcome;
    all.push_back({{"task", record->task},
                   {"params", object_of(record->which.problem->params)},
                   {"device", contest->device()},
                   {"benchmark", record->which.problem->benchmark},
                   {"variant", record->which.variant},
                   {"kernel", outcome.kernel},
                   {"knobs", object_of(record->which.knobs)},
                   {"define", defined},
                   {"flags", flags},
                   {"grid", sides_or_null(outcome.grid)},
                   {"block", sides_or_null(outcome.block)},
                   {"shared_bytes", outcome.dynamic_shared_bytes},
                   {"cooperative", is_cooperative},
                   {"time", time_of(*record).median},
                   {"case", to_hex(record->which.id)},
                   {"audited", contest->best->is_audited}});
    if (cluster) all.back()["cluster"] = sides_or_null(cluster);
    for (const IdleKnob& knob : idle_knobs) all.back()["not_tuned"].push_back(short_name(knob.name));
    if (const auto remarks = audit_remarks(*contest); !remarks.empty()) all.back()["audit"] = remarks;
    if (const auto remarks = accuracy_remarks(*contest); !remarks.empty()) all.back()["accuracy"] = remarks;
    if (!objective.is_time()) all.back()["objective"] = {{objective.metric, objective.value_of(contest->best->score)}};
  }
  out << all.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) << '\n';
}

void write_best_settings(std::ostream& out, const std::vector<Winner>& winners) {
  for (const Winner& winner : winners) out << settings_of(winner) << '\n';
}

void write_best_flags(std::ostream& out, const std::vector<Winner>& winners) {
  const std::string first = flags_of(winners.front());
  if (std::ranges::all_of(winners, [&](const Winner& winner) { return flags_of(winner) == first; })) {
    out << first << '\n';
    return;
  }
  for (const Winner& winner : winners) {
    out << fmt::format("{}  # {}\n", flags_of(winner),
                       printable(problem_label(winner.contest->problem()) + ", on " + winner.contest->device()));
  }
}

}  // namespace warpsweep
