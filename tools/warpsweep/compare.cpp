#include <fmt/format.h>

#include <charconv>
#include <iostream>
#include <utility>

#include "model/text.hpp"
#include "report/comparison.hpp"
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
  const Results before = read_results(Run::open(arguments.operands[0]));
  const Run later = Run::open(arguments.operands[1]);
  Results after = read_results(later);
  if (after.missing.empty()) after.missing = missing_cases(later, after.records);
  const RunComparison comparison = compare_runs(before, after, threshold);
  for (const Results* results : {&before, &std::as_const(after)}) {
    if (const uint64_t missing = results->tally().missing)
      notice(fmt::format("{} is not finished: it lacks {}", results->run, counted(missing, "case")));
  }
  if (after.manifest.device_kind == DeviceKind::emulator)
    notice("the emulator gives no times, so only statuses are compared");
  write_comparison(std::cout, comparison, threshold);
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
          {{"threshold", "PERCENT", "the least change that counts; by default 3%"}, strict_option()},
          compare};
}

}  // namespace warpsweep::cli
