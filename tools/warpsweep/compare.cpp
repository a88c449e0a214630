#include <fmt/format.h>

#include <charconv>
#include <iostream>

#include "model/text.hpp"
#include "report/text/comparison_text.hpp"
#include "shared.hpp"
#include "strict.hpp"
#include "system/host.hpp"
#include "workflow/live_comparison.hpp"

namespace warpsweep::cli {
namespace {

double threshold_of(const std::string& text) {
  double percent = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), percent);
  if (error != std::errc{} || trimmed(end) != "%" || !(percent >= 0))
    throw UserError(fmt::format("--threshold does not take `{}`; write a percentage, such as 3%", text));
  return percent / 100;
}

int compare(const Arguments& arguments) {
  const double threshold = arguments.has("threshold") ? threshold_of(arguments.one("threshold"))
                           : arguments.has("live")    ? usual_live_threshold
                                                      : usual_threshold;
  if (arguments.has("device") && !arguments.has("live")) throw UserError("--device goes with --live");
  const std::string format = arguments.choice("format", {"table", "markdown", "jsonl"});
  const Run earlier = Run::open(arguments.operands[0]);
  const Results before = read_results(earlier);
  const Run later = Run::open(arguments.operands[1]);
  const Results after = read_results(later);
  const bool is_by_time = !arguments.has("best") || after.manifest.objective().favours_speed();
  if (!is_by_time && arguments.has("live"))
    throw UserError(fmt::format("--live judges times, and the winners of {} are by {}", after.run,
                                after.manifest.objective().metric));
  for (const char* option : {"best", "live"}) {
    if (is_by_time && arguments.has(option) && after.manifest.device_kind == DeviceKind::emulator)
      throw UserError(fmt::format("--{} needs times, and {} ran on the emulator, which gives none", option, after.run));
  }
  RunComparison comparison = (arguments.has("best") ? compare_winners : compare_runs)(before, after, threshold);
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
          "OLD NEW",
          2,
          2,
          "Show which cases got slower, faster or broke between two runs.",
          {{"threshold", "PERCENT", "the least change that counts; by default 3%, or 1% with --live"},
           {"live", "", "time both runs' cases again, in turns, on this machine's GPU"},
           {"device", "N", "the GPU for --live; by default 0"},
           {"best", "", "compare each problem's winners, whatever their knobs"},
           {"all", "", "list every case"},
           {"format", "table|markdown|jsonl", "for a terminal, a pull request or a script"},
           strict_option()},
          compare};
}

}  // namespace warpsweep::cli
