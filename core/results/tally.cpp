#include "results/tally.hpp"

#include <fmt/format.h>

#include "model/text.hpp"

namespace warpsweep {

std::string Tally::lack() const { return open_searches > 0 ? "the rest of its search" : counted(missing, "case"); }

Tally tally_of(const RecordIndex& records, const Manifest& manifest, const std::optional<SearchOverview>& search) {
  const uint64_t planned = search ? search->planned_cases : manifest.case_count;
  Tally tally{.open_searches = search ? search->open_ended_problems : 0};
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
  return counted(total, "case") + (parts.empty() ? "" : ": " + join(parts, ", ")) +
         (tally.open_searches > 0 ? "; the search of " + counted(tally.open_searches, "problem") + " is not finished"
                                  : "");
}

}  // namespace warpsweep
