#include <fmt/format.h>

#include <fstream>
#include <iostream>

#include "model/json.hpp"
#include "model/text.hpp"
#include "report/csv.hpp"
#include "report/ranking.hpp"
#include "report/table.hpp"
#include "shared.hpp"
#include "store/records.hpp"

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
  std::vector<Manifest> manifests;
  std::vector<RunRecords> runs;
  bool all_well = true;
  for (const std::string& folder : arguments.operands) {
    const Run run = Run::open(folder);
    manifests.push_back(run.manifest());
    runs.push_back({folder, merged_records(run)});
    all_well &= tally_of(runs.back().records, run.manifest().case_count).is_well();
  }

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
    write_table(out, manifests[i], runs[i].records, arguments.has("all") ? Detail::all : Detail::summary);
  }
  if (!output.empty() && !file.flush()) fail_to("write", output);
  return all_well ? exit_well : exit_bad_result;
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
