#include <fmt/format.h>

#include <charconv>
#include <iostream>
#include <utility>

#include "model/text.hpp"
#include "report/comparison_text.hpp"
#include "shared.hpp"
#include "store/records.hpp"
#include "strict.hpp"
#include "system/host.hpp"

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
  const double threshold = threshold_of(arguments.one("threshold", "3%"));
  const std::string format = arguments.choice("format", {"table", "markdown", "jsonl"});
  const Results before = read_results(Run::open(arguments.operands[0]));
  const Run later = Run::open(arguments.operands[1]);
  Results after = read_results(later);
  if (after.missing.empty()) after.missing = missing_cases(later, after.records);
  if (arguments.has("best") && after.manifest.device_kind == DeviceKind::emulator)
    throw UserError(fmt::format("{} ran on the emulator, which gives no times, so it has no winners", after.run));
  const RunComparison comparison = (arguments.has("best") ? compare_winners : compare_runs)(before, after, threshold);
  for (const Results* results : {&before, &std::as_const(after)}) {
    if (const uint64_t missing = results->tally().missing)
      notice(fmt::format("{} is not finished: it lacks {}", results->run, counted(missing, "case")));
  }
  if (after.manifest.device_kind == DeviceKind::emulator)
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
          {{"threshold", "PERCENT", "the least change that counts; by default 3%"},
           {"best", "", "compare each problem's winners, whatever their knobs"},
           {"all", "", "list every case"},
           {"format", "table|markdown|jsonl", "for a terminal, a pull request or a script"},
           strict_option()},
          compare};
}

}  // namespace warpsweep::cli
