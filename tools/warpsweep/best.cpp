#include "report/export/best.hpp"

#include <fmt/format.h>

#include <iostream>
#include <set>

#include "build/compiler.hpp"
#include "build/scan.hpp"
#include "build/source.hpp"
#include "model/text.hpp"
#include "report/text/layout.hpp"
#include "report/text/remarks.hpp"
#include "shared.hpp"
#include "ship/handover.hpp"
#include "ship/header.hpp"
#include "ship/launcher.hpp"
#include "ship/targets.hpp"
#include "system/host.hpp"
#include "workflow/one_program.hpp"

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

void warn_of_gaps_in(const TunedRun& tuned) {
  const Results results = results_of(tuned.run(), tuned.records());
  if (const auto count = std::ranges::count(results.records->summaries(), EndCause::machine_trouble, &Summary::cause)) {
    notice(
        fmt::format("the machine's trouble kept {} from being built, and the real winner may be there; go on with `{}`",
                    counted(static_cast<uint64_t>(count), "case"), command_text("run", results.run)));
  }
  if (!results.tally().is_finished())
    notice(fmt::format("these are the best so far: {} lacks {}", results.run, results.tally().lack()));
}

std::string why_nothing_wins(const Choice& choice, const ChoiceRequest& request) {
  const Contest& contest = *choice.contest;
  const Manifest& manifest = choice.run->run().manifest();
  if (contest.against_reference > 0) return reference_remark(contest);
  if (contest.outright != nullptr) {
    const bool is_launcher = request.receiver == Receiver::launcher;
    return fmt::format(
        "no {}{}{} is ranked{}", request.receiver == Receiver::reader ? "" : "verified ",
        is_launcher ? "`call`" : "case", request.variant.empty() ? "" : " of `" + request.variant + "`",
        is_launcher ? "; for other kinds of variant, --format header, flags and json give the knobs and the build"
                    : "");
  }
  if (manifest.device_kind == DeviceKind::emulator && manifest.objective().favours_speed())
    return "the run is the emulator's, which gives no times";
  Tally tally;
  for (const Summary* other : contest.others) tally.add(other->status);
  for (const Entry& entry : contest.entries) tally.add(entry.summary->status);
  return fmt::format("no case has {} ({})", manifest.objective().is_time() ? "a time" : manifest.objective().metric,
                     to_text(tally));
}

// Problems that lack a winner for one reason share a notice.
void tell_of_missing_winners(const Choices& choices, const ChoiceRequest& request) {
  std::map<std::string, std::vector<const Choice*>> by_reason;
  for (const Choice& choice : choices) {
    if (choice.contest->best == nullptr) by_reason[why_nothing_wins(choice, request)].push_back(&choice);
  }
  for (const auto& [reason, own] : by_reason) {
    notice(printable(fmt::format("{} {} no winner: {}", problem_label(own.front()->problem()),
                                 own.size() > 1 ? "and " + counted(own.size() - 1, "other problem") + " have" : "has",
                                 reason)));
  }
}

void check_own_build(const std::string& format, const std::deque<TunedRun>& runs, const Choices& choices,
                     std::vector<Winner>& winners) {
  for (const TunedRun& tuned : runs) warn_of_fixed_macros(tuned.run(), winners);
  if (format == "flags") {
    warn_of_unrolling(winners.front());
    return warn_of_other_knobs(*winners.front().record);
  }
  try {
    find_needed_targets(choices, winners);
  } catch (const NoCompiler&) {
    notice("with no nvcc, the header cannot check that your build is for the winner's GPU; build with --format flags");
  }
}

void write_winners(const std::string& format, const Choices& choices, const std::vector<Winner>& winners) {
  if (format == "launcher") return write_best_launcher(std::cout, choices);
  const auto write = format == "table"   ? write_best_table
                     : format == "json"  ? write_best_json
                     : format == "flags" ? write_best_flags
                     : format == "set"   ? write_best_settings
                                         : write_best_header;
  write(std::cout, winners);
}

Receiver receiver_of(const std::string& format) {
  if (format == "header" || format == "flags") return Receiver::own_build;
  return format == "launcher" ? Receiver::launcher : format == "table" ? Receiver::reader : Receiver::program;
}

int best(const Arguments& arguments) {
  const std::string format = arguments.choice("format", {"table", "json", "launcher", "header", "flags", "set"});
  ChoiceRequest request{receiver_of(format), arguments.one("variant")};
  if (arguments.has("within")) request.within = percentage(arguments, "within");
  const bool is_launcher = request.receiver == Receiver::launcher, is_for_one_problem = arguments.has("at");
  if (is_launcher && is_for_one_problem)
    throw UserError("a launcher serves every problem that it can, so it takes no --at");
  std::deque<TunedRun> runs;
  for (const std::string& folder : arguments.operands) {
    warn_of_gaps_in(runs.emplace_back(folder));
    if (is_launcher) require_same_program(runs.back().run());
  }
  Choices choices = choose_winners(runs, request);
  tell_of_missing_winners(choices, request);
  const bool is_whole =
      std::erase_if(choices, [](const Choice& choice) { return choice.contest->best == nullptr; }) == 0;
  if (choices.empty() && is_whole) notice("no case has finished, so there is no winner");
  if (choices.empty()) return exit_bad_result;

  std::vector<Winner> winners;
  if (is_for_one_problem) {
    winners = winners_at(choices, arguments.all("at"));
  } else {
    std::ranges::transform(choices, std::back_inserter(winners), winner_to_hand_over);
  }
  if (request.receiver == Receiver::own_build) check_own_build(format, runs, choices, winners);
  write_winners(format, choices, winners);

  std::vector<std::string> remarks = remarks_on(winners);
  if ((is_launcher || format == "header") && winners.front().record->device.kind == DeviceKind::emulator)
    remarks.push_back(
        fmt::format("these winners are by {}, and not by time, and are for the sizes that the emulator ran",
                    winners.front().objective.metric));
  if (is_launcher) std::ranges::move(doubts_about_other_problems(choices), std::back_inserter(remarks));
  if (is_launcher || format == "table") remarks.push_back(cost_of_borrowing(choices));
  std::erase(remarks, "");
  for (const std::string& remark : remarks) {
    if (format == "table") std::cout << printable(remark) << '\n';
    if (format != "table") notice(printable(remark));
  }
  return is_whole || is_for_one_problem ? exit_well : exit_bad_result;
}

}  // namespace

Command best_command() {
  return {"best",
          "RUN...",
          1,
          SIZE_MAX,
          "Print each problem's winner, or write C++ that launches it.",
          {{"format", "table|json|launcher|header|flags|set",
            "launcher holds the binaries; header and flags are for your own build"},
           variant_option(),
           {"within", "PERCENT", "keep the fewest kernels that stay so near each problem's best"},
           {"at", "PARAMETER=VALUE", "give only this problem's winner; if it was not swept, the nearest one's", true}},
          best};
}

}  // namespace warpsweep::cli
