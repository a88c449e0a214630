// For libFuzzer: any plan and records are refused as such, or can be stored again and reported in every format.
#include <cstdlib>
#include <sstream>

#include "model/json.hpp"
#include "report/export/csv.hpp"
#include "report/export/gbench.hpp"
#include "report/html/page.hpp"
#include "report/text/comparison_text.hpp"
#include "report/text/table.hpp"

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  using namespace warpsweep;
  // The first line is plan.json, and the rest are records.
  std::istringstream lines(std::string(data, size));
  Results results;
  std::vector<Record> records;
  for (std::string line; std::getline(lines, line);) {
    try {
      if (results.run.empty()) {
        results.run = "fuzz";
        results.manifest = from_json_text<Manifest>(line);
      } else {
        records.push_back(from_json_text<Record>(line));
      }
    } catch (const MalformedJson&) {
    } catch (const UserError&) {
    }
  }
  for (const Record& record : records) {
    const std::string stored = to_json_text(record);
    if (to_json_text(from_json_text<Record>(stored)) != stored) std::abort();
  }

  results.manifest.case_count = records.size();
  results.records = std::make_shared<HeldRecords>(records);
  std::ostringstream out;
  try {
    results.claims = judge_claims(results.manifest, *results.records);
    write_table(out, results, Detail::all);
    write_csv(out, {results});
    html::write_page(out, {results}, "");
    const RunComparison comparison = compare_runs(results, results, 0.03);
    write_comparison_markdown(out, comparison, Detail::all);
    write_comparison_jsonl(out, comparison);
    write_comparison(out, compare_winners(results, results, 0.03), Detail::summary);
    write_gbench(out, {results});
  } catch (const UserError&) {
  }
  return 0;
}
