#include <fmt/format.h>

#include <fstream>
#include <iostream>

#include "model/json.hpp"
#include "model/text.hpp"
#include "report/csv.hpp"
#include "report/table.hpp"
#include "shared.hpp"
#include "system/files.hpp"

namespace warpsweep::cli {
namespace {

// A report may be kept in a run's folder, but never in place of the run's own files.
void refuse_run_file(const std::filesystem::path& output) {
  const std::filesystem::path file = weakly_canonical(absolute(output));
  if (Run::owns(file))
    throw UserError(fmt::format("{} would become part of a run; write the report elsewhere", output.string()));
}

int report(const Arguments& arguments) {
  const std::vector<std::string> formats{"table", "csv", "jsonl"};
  const std::string output = arguments.one("output");
  const std::string extension = lower(output.substr(output.rfind('.') + 1));
  const std::string format =
      !arguments.has("format") && contains(formats, extension) ? extension : arguments.choice("format", formats);
  std::vector<Results> runs;
  runs.reserve(arguments.operands.size());
  for (const std::string& folder : arguments.operands) runs.push_back(read_results(Run::open(folder)));

  std::ofstream file;
  if (!output.empty()) {
    refuse_run_file(output);
    file.open(output);
    if (!file) fail_to("write", output);
  }
  std::ostream& out = output.empty() ? std::cout : file;
  if (format == "csv") write_csv(out, runs);
  for (size_t i = 0; i < runs.size() && format != "csv"; ++i) {
    if (format == "jsonl") {
      for (const Record& record : runs[i].records) out << to_json_text(record) << '\n';
      continue;
    }
    if (runs.size() > 1) out << (i > 0 ? "\n== " : "== ") << runs[i].run << '\n';
    write_table(out, runs[i], arguments.has("all") ? Detail::all : Detail::summary);
  }
  if (!output.empty() && !file.flush()) fail_to("write", output);
  return std::ranges::all_of(runs, &Results::is_well) ? exit_well : exit_bad_result;
}

}  // namespace

Command report_command() {
  return {"report",
          "RUN...",
          1,
          SIZE_MAX,
          "Rank a run's cases, or export its records.",
          {{"format", "table|csv|jsonl", "by default, the extension of FILE, or else table"},
           {"output,o", "FILE", "write here, not to stdout"},
           {"all", "", "leave no case out of a large table"}},
          report};
}

}  // namespace warpsweep::cli
