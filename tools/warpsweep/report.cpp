#include <fmt/format.h>

#include <fstream>
#include <iostream>

#include "model/json.hpp"
#include "model/text.hpp"
#include "report/export/csv.hpp"
#include "report/export/gbench.hpp"
#include "report/html/page.hpp"
#include "report/text/table.hpp"
#include "shared.hpp"
#include "strict.hpp"
#include "system/files.hpp"
#include "system/host.hpp"

namespace warpsweep::cli {
namespace {

// A report may be kept in a run's folder, but never in place of the run's own files.
void refuse_run_file(const std::filesystem::path& output) {
  const std::filesystem::path file = weakly_canonical(absolute(output));
  if (Run::owns(file))
    throw UserError(fmt::format("{} would become part of a run; write the report elsewhere", output.string()));
}

std::string packed_plotly() {
  return read_file(program_folder().parent_path() / "share/warpsweep/plotly.js.gz.base64");
}

void write_report(std::ostream& out, const std::string& format, const std::vector<Results>& runs, Detail detail,
                  const std::string& plotly) {
  if (format == "html") return html::write_page(out, runs, plotly);
  if (format == "gbench") return write_gbench(out, runs);
  if (format == "csv") return write_csv(out, runs);
  for (const Results& results : runs) {
    if (format == "jsonl") {
      for (const Summary& summary : results.records->summaries())
        out << to_json_text(summary.read(), results.manifest.format) << '\n';
      continue;
    }
    if (runs.size() > 1) out << (&results != runs.data() ? "\n== " : "== ") << results.run << '\n';
    write_table(out, results, detail);
  }
}

int report(const Arguments& arguments) {
  const std::vector<std::string> formats{"table", "html", "csv", "jsonl", "gbench"};
  const std::string output = arguments.one("output");
  const std::string extension = lower(std::filesystem::path(output).extension().string().erase(0, 1));
  const std::string format =
      !arguments.has("format") && contains(formats, extension) ? extension : arguments.choice("format", formats);
  if (!arguments.has("format") && format == "table" && !contains(std::array{"", "txt", "log", "table"}, extension))
    throw UserError(fmt::format("no format goes by .{}; add --format and one of {}", extension, join(formats, ", ")));
  const Detail detail = arguments.has("all") ? Detail::all : Detail::summary;
  const std::vector<Results> runs =
      transformed(arguments.operands, [](const std::string& folder) { return read_results(Run::open(folder)); });

  if (!output.empty()) refuse_run_file(output);
  if (format == "gbench") require_times_for_gbench(runs);
  const std::string plotly = format == "html" ? packed_plotly() : "";
  if (output.empty()) {
    write_report(std::cout, format, runs, detail, plotly);
  } else {
    replace_file(output, [&](std::ostream& file) { write_report(file, format, runs, detail, plotly); });
  }
  for (const Results& results : runs) {
    if (!output.empty() && !results.is_well())
      notice(fmt::format("wrote {}; the status is 1, since {} has a faulty case, a false claim or no `ok` case", output,
                         results.run));
  }
  std::vector<std::string> doubts;
  for (const Results& results : runs) std::ranges::move(doubts_about(results), std::back_inserter(doubts));
  return strict_status(arguments, std::ranges::all_of(runs, &Results::is_well) ? exit_well : exit_bad_result, doubts);
}

}  // namespace

Command report_command() {
  return {"report",
          "RUN...",
          1,
          SIZE_MAX,
          "Rank a run's cases, draw them as a web page, or export its records.",
          {{"format", "table|html|csv|jsonl|gbench", "by default, the extension of FILE, or else table"},
           {"output,o", "FILE", "write here, not to stdout"},
           {"all", "", "leave no case out of a large table"},
           strict_option()},
          report};
}

}  // namespace warpsweep::cli
