#include "report/tally.hpp"

#include <fmt/format.h>

#include "model/text.hpp"

namespace warpsweep {

Tally tally_of(const RecordIndex& records, uint64_t planned) {
  Tally tally;
  for (const Summary& summary : records.summaries()) tally.add(summary.status);
  tally.missing = planned - std::min<uint64_t>(planned, records.summaries().size());
  return tally;
}

std::string to_text(const Tally& tally) {
  std::vector<std::string> parts;
  uint64_t total = tally.missing;
  for (size_t i = 0; i < tally.counts.size(); ++i) {
    total += tally.counts[i];
    if (tally.counts[i] > 0) parts.push_back(fmt::format("{} {}", tally.counts[i], status_names[i]));
  }
  if (tally.missing > 0) parts.push_back(fmt::format("{} missing", tally.missing));
  return counted(total, "case") + (parts.empty() ? "" : ": " + join(parts, ", "));
}

}  // namespace warpsweep
