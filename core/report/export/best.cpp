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
  for (const Settings& settings : {users_parameters(which.problem->params), which.knobs}) {
    for (const auto& [name, value] : settings)
      words.push_back(fmt::format("--set={}={}", short_name(name), to_text(value)));
  }
  if (which.launch)
    words.insert(words.end(), {"--set=block=" + which.launch->block, "--set=grid=" + which.launch->grid});
  return shell_line(words);
}

// A line for each variant that is quicker than a winner. Only its greatest lead is given.
void add_remarks_on_quicker_cases(const std::vector<Winner>& winners, std::vector<std::string>& remarks) {
  std::map<std::string, std::vector<const Winner*>> by_variant;
  for (const Winner& winner : winners) {
    if (const Summary* outright = winner.contest->outright) by_variant[outright->labels->variant].push_back(&winner);
  }
  for (const auto& [variant, beaten] : by_variant) {
    const auto lead = [](const Winner* winner) {
      return -loss_against_winner(*winner->contest, *winner->contest->outright);
    };
    const Winner& worst = *std::ranges::max(beaten, {}, lead);
    const Contest& contest = *worst.contest;
    const auto result = [&](const Summary* one) {
      return objective_text(worst.objective, worst.objective.value_of(one->score));
    };
    const Record outright = contest.outright->read();
    remarks.push_back(printable(fmt::format(
        "in {}, `{}`{} was {} than the case that is handed over: {} against {}{}", problem_label(contest.problem()),
        case_name(outright), outright.outcome.verified ? "" : ", which is not verified,",
        worst.objective.favours_speed() ? "quicker" : "better", result(contest.outright), result(contest.best),
        beaten.size() > 1 ? fmt::format("; `{}` also leads in {}", variant, counted(beaten.size() - 1, "other problem"))
                          : "")));
  }
}

// A line for each variant and status, with the first such case's message.
void add_remarks_on_rivals(const std::vector<Winner>& winners, std::vector<std::string>& remarks) {
  constexpr std::array<const char*, status_names.size()> fates{"", "never ran", "timed out", "failed",
                                                               "gave wrong results"};
  std::map<std::pair<Status, std::string>, std::vector<const Summary*>, std::greater<>> rivals;
  for (const Winner& winner : winners) {
    for (const Summary* other : winner.contest->others)
      rivals[{other->status, other->labels->variant}].push_back(other);
  }
  for (const auto& [key, cases] : rivals) {
    const Record first = cases.front()->read();
    remarks.push_back(
        printable(fmt::format("{} of `{}` {}{} {}: {}", counted(cases.size(), "rival case"), key.second,
                              fates.at(static_cast<size_t>(key.first)), cases.size() > 1 ? ", such as" : ":",
                              full_label(first.which), first.outcome.message)));
  }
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
    for (const std::string& warning : winner.record->outcome.warnings) {
      if (warning != shared_gpu_warning) contests_of_remark["warning: " + warning].push_back(winner.contest);
    }
    if (winner.is_for_unswept_problem) {
      remarks.push_back(printable(
          fmt::format("{} was not swept, so it takes the kernel of {}, which has not been verified or timed there",
                      problem_label({winner.record->task, winner.record->which.problem->params}),
                      problem_label(winner.contest->problem()))));
    }
    if (!winner.needed_target.empty())
      contests_of_remark[fmt::format("the winner must be built for {}", winner.needed_target)].push_back(
          winner.contest);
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
  add_remarks_on_quicker_cases(winners, remarks);
  add_remarks_on_rivals(winners, remarks);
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
    const std::array cells{
        problem_label({winner.record->task, winner.record->which.problem->params}),
        has_one_model ? "" : contest->device(),
        case_name(*winner.record),
        winner.is_for_unswept_problem ? "" : metric_text(objective.metric, objective.value_of(contest->best->score)),
        ties > 0 ? std::to_string(ties) : "",
        winner.is_for_unswept_problem ? "" : short_id(winner.record->which)};
    for (size_t i = 0; i < cells.size(); ++i) columns[i].cells.push_back(cells.at(i));
  }
  out << lay_out(columns);
}

void write_best_json(std::ostream& out, const std::vector<Winner>& winners) {
  auto all = nlohmann::ordered_json::array();
  for (const auto& [contest, record, macros, objective, idle_knobs, source, flags, is_cooperative, cluster, is_unswept,
                    target] : winners) {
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
                   {"audited", contest->best->is_audited && !is_unswept}});
    if (is_unswept) all.back()["tuned_at"] = object_of(contest->problem().params);
    if (!outcome.warnings.empty()) all.back()["warnings"] = outcome.warnings;
    if (cluster) all.back()["cluster"] = sides_or_null(cluster);
    for (const IdleKnob& knob : idle_knobs) all.back()["not_tuned"].push_back(short_name(knob.name));
    if (const auto remarks = audit_remarks(*contest); !remarks.empty()) all.back()["audit"] = remarks;
    if (const auto remarks = accuracy_remarks(*contest); !remarks.empty()) all.back()["accuracy"] = remarks;
    if (!objective.is_time() && !is_unswept)
      all.back()["objective"] = {{objective.metric, objective.value_of(contest->best->score)}};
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
