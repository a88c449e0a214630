#include <fmt/format.h>

#include <iostream>

#include "model/text.hpp"
#include "report/layout.hpp"
#include "report/ranking.hpp"
#include "shared.hpp"
#include "store/records.hpp"

namespace warpsweep::cli {
namespace {

constexpr uint64_t most_faults_listed = 20;

int status(const Arguments& arguments) {
  const Run run = Run::open(arguments.operands.front());
  const std::vector<Record> records = merged_records(run);
  const Tally tally = tally_of(records, run.manifest().case_count);
  std::cout << printable(run.manifest().name) << ", " << to_text(tally) << '\n';

  uint64_t listed = 0;
  std::vector<std::string> faults;
  for (const Record& record : records) {
    if (!is_fault(record.outcome.status)) continue;
    if (const std::string name(to_text(record.outcome.status)); !contains(faults, name)) faults.push_back(name);
    if (++listed <= most_faults_listed) std::cout << "  " << outcome_line(record, full_label(record.which)) << '\n';
  }
  if (listed > most_faults_listed) std::cout << fmt::format("  and {} more\n", listed - most_faults_listed);
  if (tally.missing > 0) std::cout << "To run the missing cases: " << command_text("run", run.folder()) << '\n';
  if (listed > 0)
    std::cout << "To try those listed again: " << command_text("run", run.folder(), "--retry " + join(faults, ","))
              << '\n';
  return tally.is_well() && tally.missing == 0 ? exit_well : exit_bad_result;
}

}  // namespace

Command status_command() {
  return {"status", "RUN", 1, 1, "Count a run's finished, faulty and missing cases.", {}, status};
}

}  // namespace warpsweep::cli
