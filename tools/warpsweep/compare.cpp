#include <fmt/format.h>

#include <iostream>

#include "model/text.hpp"
#include "report/text/comparison_text.hpp"
#include "shared.hpp"
#include "strict.hpp"
#include "system/host.hpp"
#include "workflow/live_comparison.hpp"

namespace warpsweep::cli {
namespace {

int compare(const Arguments& arguments) {
  const double threshold = arguments.has("threshold") ? percentage(arguments, "threshold")
                           : arguments.has("live")    ? usual_live_threshold
                                                      : usual_threshold;
  if (arguments.has("device") && !arguments.has("live")) throw UserError("--device goes with --live");
  const std::string format = arguments.choice("format", {"table", "markdown", "jsonl"});
  if (arguments.has("variant") && !arguments.has("best")) throw UserError("--variant goes with --best");
  std::vector<Run> earlier = transformed(arguments.operands, Run::open);
  const Run later = std::move(earlier.back());
  earlier.pop_back();
  const Results after = read_results(later);
  const bool is_by_time = !arguments.has("best") || after.manifest.objective().favours_speed();
  if (!is_by_time && arguments.has("live"))
    throw UserError(fmt::format("--live judges times, and the winners of {} are by {}", after.run,
                                after.manifest.objective().metric));
  for (const char* option : {"best", "live"}) {
    if (is_by_time && arguments.has(option) && after.manifest.device_kind == DeviceKind::emulator)
      throw UserError(fmt::format("--{} needs times, and {} ran on the emulator, which gives none", option, after.run));
  }
  std::vector<RunComparison> comparisons;
  comparisons.reserve(earlier.size());
  for (const Run& run : earlier) {
    comparisons.push_back(arguments.has("best")
                              ? compare_winners(read_results(run), after, threshold, arguments.one("variant"))
                              : compare_runs(read_results(run), after, threshold));
  }
  RunComparison comparison = against_best_of(std::move(comparisons));
  const Results& before = comparison.earlier_runs.back();
  if (arguments.has("live")) time_again(comparison, earlier, later, chosen_devices(arguments));
  for (const Results* results : {&before, &after}) {
    if (const Tally tally = results->tally(); !tally.is_finished())
      notice(fmt::format("{} is not finished: it lacks {}", results->run, tally.lack()));
  }
  const auto has_winners = [](const Results& run) {
    return run.search || run.manifest.device_kind == DeviceKind::cuda;
  };
  if ((before.search || after.search) && has_winners(before) && has_winners(after) && !arguments.has("best"))
    notice("a search may try other cases each time; --best compares the winners");
  if (is_by_time && after.manifest.device_kind == DeviceKind::emulator)
    notice("the emulator gives no times, so only statuses are compared");
  const Detail detail = arguments.has("all") ? Detail::all : Detail::summary;
  if (format == "table") write_comparison(std::cout, comparison, detail);
  if (format == "markdown") write_comparison_markdown(std::cout, comparison, detail);
  if (format == "jsonl") write_comparison_jsonl(std::cout, comparison);
  return strict_status(arguments, comparison.has_regression() ? exit_bad_result : exit_well,
                       doubts_about(before, after, comparison));
}

}  // namespace

Command compare_command() {
  return {"compare",
          "OLD... NEW",
          2,
          SIZE_MAX,
          "Show which cases got slower, faster or broke since an earlier run, or against the best of several.",
          {{"threshold", "PERCENT", "the least change that counts; by default 3%, or 1% with --live"},
           {"live", "", "time both runs' cases again, in turns, on this machine's GPU"},
           {"device", "N", "the GPU for --live; by default 0"},
           {"best", "", "compare each problem's winners, whatever their knobs"},
           variant_option(),
           {"all", "", "list every case"},
           {"format", "table|markdown|jsonl", "for a terminal, a pull request or a script"},
           strict_option()},
          compare};
}

}  // namespace warpsweep::cli
