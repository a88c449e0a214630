#include "model/upgrades.hpp"

#include <algorithm>

namespace warpsweep {

void upgrade(Record& record) {
  Outcome& outcome = record.outcome;
  // Release 0.1 said that it had timed with no gate only in a warning.
  outcome.is_ungated |=
      has_first_release_timing(record) && std::ranges::any_of(outcome.warnings, [](const std::string& warning) {
        return warning.starts_with("timed with no gate");
      });
  // Releases 0.1 and 0.2 stored no cause.
  if (outcome.status == Status::skipped && outcome.message == "GPU only") outcome.cause = EndCause::gpu_only;
}

bool has_first_release_timing(const Record& record) { return record.method.empty(); }

bool was_measured_by(const Record& record, const std::string& method) {
  return record.method.empty() || record.method == method;
}

bool counts_source_as_written(const Outcome& outcome) { return outcome.engine == "source"; }

}  // namespace warpsweep
