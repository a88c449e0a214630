#include "ship/handover.hpp"

#include <fmt/format.h>

#include <cmath>

#include "build/commands.hpp"
#include "build/scan.hpp"
#include "build/source.hpp"
#include "described/launch.hpp"
#include "model/text.hpp"
#include "plan/macros.hpp"

namespace warpsweep {
namespace {

bool can_do_without(const IdleKnob& macro, const Source& source) {
  const std::string name = short_name(macro.name);
  std::vector<Declared> defaults = definitions_in(code_of(source));
  std::erase_if(defaults, [&](const Declared& one) { return one.name != name; });
  const auto defines_it = [&](const std::string& flag) { return flag.substr(0, flag.find('=')) == "-D" + name; };
  if (std::ranges::any_of(source.flags, defines_it)) return false;
  const auto was_tried = [&](const std::string& text) {
    return std::ranges::any_of(macro.values, [&](const Value& value) { return to_text(value) == text; });
  };
  return defaults.empty() ? was_tried("undefined") : std::ranges::all_of(defaults, was_tried, &Declared::value);
}

// `text` as a value of the parameter's type.
Value value_like(const Setting& parameter, const Text& text) {
  if (is_word(parameter.value)) return text.text;
  return checked_value({parameter.name, "", parameter.value}, evaluate_constant(parse_expression(text)), text.where);
}

// The assignments as parameters of the problem's task. Empty if the task lacks one of them.
std::optional<Settings> parameters_from(const std::vector<std::string>& assignments, const Problem& problem) {
  Settings parameters;
  for (const std::string& assignment : assignments) {
    const Location where{"--at " + assignment};
    const size_t equals = assignment.find('=');
    if (equals == assignment.npos) where.fail("write PARAMETER=VALUE, such as n=3000");
    const Setting* own = find_named(problem.params, trimmed(assignment.substr(0, equals)));
    if (own == nullptr) return {};
    parameters.push_back({own->name, value_like(*own, {std::string(trimmed(assignment.substr(equals + 1))), where})});
  }
  return parameters;
}

// A parameter that is not given takes the one value that the swept problems have.
Problem whole_problem(const Choices& group, Settings given) {
  const Problem& first = group.front().problem();
  for (const Setting& parameter : users_parameters(first.params)) {
    if (find_named(given, parameter.name) != nullptr) continue;
    if (std::ranges::any_of(group, [&](const Choice& other) { return !contains(other.problem().params, parameter); })) {
      throw UserError(fmt::format("{} was not swept, and the swept problems differ in `{}` too; give that as well",
                                  problem_label({first.benchmark, given}), parameter.name));
    }
    given.push_back(parameter);
  }
  return {first.benchmark, given};
}

Dim3 shape_at(const CaseFormulas& formulas, const std::vector<Expression>& sides, const Settings& parameters) {
  const std::vector<Value> values =
      transformed(sides, [&](const Expression& side) { return formulas.value_at(parameters, side); });
  return to_shape(values, {}, "the shape");
}

Winner borrowed_winner(const Choice& choice, const Settings& parameters) {
  Winner winner = winner_to_hand_over(choice);
  const CaseFormulas& formulas = choice.fit().formulas();
  Record record = *winner.record;
  record.which = formulas.case_at(parameters);
  Outcome& outcome = record.outcome;
  outcome.metrics = {};
  outcome.grid = outcome.block = std::nullopt;
  if (record.which.launch) outcome.block = shape_at(formulas, formulas.block(), parameters);
  if (record.which.launch && !formulas.grid().empty()) outcome.grid = shape_at(formulas, formulas.grid(), parameters);
  if (const Described* described = choice.run->recipes().described(*record.which.problem)) {
    const CaseValues values(*described, record.which, record.device.sms);
    outcome.dynamic_shared_bytes = dynamic_shared_bytes(values);
    winner.cluster = cluster_of(values);
  }
  winner.record = std::make_shared<Record>(std::move(record));
  winner.is_for_unswept_problem = true;
  return winner;
}

// Whether the run has verified the choice's kernel at a problem where this quotient leaves a remainder.
bool was_tried_with_remainder(const Choice& choice, const Expression& quotient) {
  return std::ranges::any_of(choice.run->contests(), [&](const Contest& contest) {
    const Summary* there = choice.run->counterpart_in(contest, choice.fit());
    if (there == nullptr || there->status != Status::ok) return false;
    const double value =
        to_real(choice.fit().formulas().value_at(choice.run->problem_of(contest).params, quotient), {}, "");
    return value != std::floor(value);
  });
}

}  // namespace

Winner winner_to_hand_over(const Choice& choice) {
  Winner winner = winner_of(*choice.contest, choice.run->run().manifest());
  if (winner.source == nullptr) return winner;
  const Case& which = winner.record->which;
  const Described* described = choice.run->recipes().described(*which.problem);
  if (described != nullptr) {
    const CaseValues values(*described, which, winner.record->device.sms);
    winner.is_cooperative = values.variant().is_cooperative;
    winner.cluster = cluster_of(values);
    for (const IdleKnob& knob : winner.idle_knobs) {
      if (is_macro(knob.name) && can_do_without(knob, values.source()))
        std::erase_if(winner.macros, [&](const MacroValue& macro) { return macro.name == short_name(knob.name); });
    }
    if (values.variant().code.is_python()) return winner;
  }
  Recipe recipe = cubin_recipe(std::make_shared<Source>(*winner.source), architecture_of(winner.record->device));
  recipe.macros = winner.macros;
  if (described == nullptr) recipe.target = Target::plugin;
  winner.flags = flags_for_own_build(recipe);
  return winner;
}

std::vector<Winner> winners_at(const Choices& choices, const std::vector<std::string>& assignments) {
  std::map<std::pair<std::string, std::string>, Choices> groups;
  for (const Choice& choice : choices) groups[{choice.problem().benchmark, choice.contest->device()}].push_back(choice);
  std::vector<Winner> winners;
  std::string refusal = fmt::format("no task has all the parameters of `{}`; {} has {}", join(assignments, " "),
                                    choices.front().problem().benchmark,
                                    join(names_of(users_parameters(choices.front().problem().params)), ", "));
  for (const auto& [key, group] : groups) {
    const std::optional<Settings> given = parameters_from(assignments, group.front().problem());
    if (!given) continue;
    const size_t earlier = winners.size();
    for (const Choice& choice : group) {
      const auto has = [&](const Setting& parameter) { return contains(choice.problem().params, parameter); };
      if (choice.contest->best != nullptr && std::ranges::all_of(*given, has))
        winners.push_back(winner_to_hand_over(choice));
    }
    if (winners.size() > earlier) continue;
    const Problem problem = whole_problem(group, *given);
    if (const Choice* nearest = nearest_choice(group, problem, key.second))
      winners.push_back(borrowed_winner(*nearest, problem.params));
    refusal = fmt::format("{} was not swept, and no swept problem's kernel suits it", problem_label(problem));
  }
  if (winners.empty()) throw UserError(refusal);
  return winners;
}

std::vector<std::string> doubts_about_other_problems(const Choices& choices) {
  std::set<std::string> doubts;
  for (const Choice& choice : choices) {
    if (choice.contest->best == nullptr) continue;
    const Fit& fit = choice.fit();
    const Case& which = fit.formulas().record().which;
    if (fit.is_confined()) {
      doubts.insert(fmt::format("`{}` is faulty at another swept problem, so it serves only {}", variant_label(which),
                                problem_label(choice.problem())));
    }
    const std::vector<Expression> quotients = fit.rounded_quotients();
    if (!quotients.empty() && std::ranges::none_of(quotients, std::bind_front(was_tried_with_remainder, choice))) {
      doubts.insert(fmt::format(
          "`{}` was verified only at sizes that fill its last block; try another with `run SPEC --winners-of RUN --set "
          "PARAMETER=VALUE`, or rule such sizes out with `where`",
          which.variant));
    }
  }
  return {doubts.begin(), doubts.end()};
}

}  // namespace warpsweep
