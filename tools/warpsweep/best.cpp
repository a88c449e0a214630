#include "report/export/best.hpp"

#include <fmt/format.h>

#include <iostream>
#include <set>

#include "build/scan.hpp"
#include "build/source.hpp"
#include "model/text.hpp"
#include "report/text/layout.hpp"
#include "report/text/remarks.hpp"
#include "shared.hpp"
#include "ship/handover.hpp"
#include "ship/header.hpp"
#include "system/host.hpp"

namespace warpsweep::cli {
namespace {

// Warns if the source has an unguarded #define of a swept macro. warpsweep's builds set such a definition aside, but in
// the user's own build it would override the winning value.
void warn_of_fixed_macros(const Run& run, const std::vector<Winner>& winners) {
  for (const Plugin& plugin : run.manifest().plugins) {
    if (!plugin.source || plugin.benchmarks.front().macros.empty()) continue;
    const std::string code = code_of(run.source_of(plugin));
    std::set<std::string_view> asked_about;
    for (const Directive& directive : directives_in(code)) {
      for (const std::string& macro : short_names_of(plugin.benchmarks.front().macros)) {
        const auto hands_it_on = [&](const Winner& winner) { return contains(names_of(winner.macros), macro); };
        if (std::ranges::none_of(winners, hands_it_on)) continue;
        if ((directive.name.starts_with("if") || directive.name == "undef") &&
            find_word(directive.rest, macro) != std::string::npos)
          asked_about.insert(directive.rest.substr(find_word(directive.rest, macro), macro.size()));
        if (directive.name == "define" && directive.macro() == macro && asked_about.insert(directive.macro()).second)
          notice(
              fmt::format("the source defines {0} itself; put `#ifndef {0}` round that, or this value is lost", macro));
      }
    }
  }
}

void warn_of_other_knobs(const Record& winner) {
  std::vector<std::string> names = names_of(winner.which.knobs);
  std::erase_if(names, [](const std::string& name) { return is_macro(name); });
  if (names.empty()) return;
  notice(printable(fmt::format("flags give only macros, and not {}; --format header and --format set give every knob",
                               join(names, ", "))));
}

void warn_of_unrolling(const Winner& winner) {
  for (const MacroValue& macro : winner.macros) {
    if (winner.source != nullptr && contains(winner.source->unroll_names, macro.name))
      notice(fmt::format("nvcc expands no macro in `#pragma unroll {}`, so use --format header too", macro.name));
  }
}

void warn_of_untried_cases(const Results& results) {
  const auto count = std::ranges::count(results.records->summaries(), EndCause::machine_trouble, &Summary::cause);
  if (count == 0) return;
  notice(
      fmt::format("the machine's trouble kept {} from being built, and the real winner may be there; go on with `{}`",
                  counted(static_cast<uint64_t>(count), "case"), command_text("run", results.run)));
}

int best(const Arguments& arguments) {
  const std::string format = arguments.choice("format", {"table", "json", "header", "flags", "set"});
  const Run run = Run::open(arguments.operands.front());
  const Results results = read_results(run);
  const Contests contests = results.contests();
  const std::vector<Winner> winners = winners_to_hand_over(run, contests);
  const Objective objective = run.manifest().objective();
  const std::string needed = objective.is_time() ? "a time" : printable(objective.metric);
  const auto is_disputed = [](const Contest& contest) { return contest.against_reference > 0; };
  for (const Contest& contest : contests) {
    if (is_disputed(contest)) notice(printable(problem_label(contest.problem())) + ": " + reference_remark(contest));
  }
  warn_of_untried_cases(results);
  if (winners.empty()) {
    if (std::ranges::any_of(contests, is_disputed)) return exit_bad_result;
    notice(run.manifest().device_kind == DeviceKind::emulator && objective.favours_speed()
               ? "this run is the emulator's, which gives no times, so it has no winner"
               : fmt::format("no case has {}, so there is no winner ({})", needed, to_text(results.tally())));
    return exit_bad_result;
  }

  if (format == "header" || format == "flags") warn_of_fixed_macros(run, winners);
  if (format == "flags") warn_of_unrolling(winners.front());
  if (format == "flags") warn_of_other_knobs(*winners.front().record);
  if (format == "header" && run.manifest().device_kind == DeviceKind::emulator)
    notice(fmt::format("these winners are by {}, and not by time; `find` knows only the sizes that the emulator ran",
                       needed));
  const auto write = format == "table"   ? write_best_table
                     : format == "json"  ? write_best_json
                     : format == "flags" ? write_best_flags
                     : format == "set"   ? write_best_settings
                                         : write_best_header;
  write(std::cout, winners);
  if (format != "table" && format != "json")
    std::ranges::for_each(remarks_on(winners), [](const auto& remark) { notice(remark); });
  if (!results.tally().is_finished()) notice("these are the best so far: the run lacks " + results.tally().lack());
  for (const Contest& contest : contests) {
    if (contest.best == nullptr && !is_disputed(contest))
      notice(printable(problem_label(contest.problem())) + " has no winner: no case of it has " + needed);
  }
  return winners.size() == contests.size() ? exit_well : exit_bad_result;
}

}  // namespace

Command best_command() {
  return {"best",
          "RUN",
          1,
          1,
          "Print each problem's winner.",
          {{"format", "table|json|header|flags|set", "header is C++, flags are for nvcc, and set is for `run`"}},
          best};
}

}  // namespace warpsweep::cli
