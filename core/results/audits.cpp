#include "results/audits.hpp"

#include <fmt/format.h>

#include <map>
#include <set>

#include "model/text.hpp"

namespace warpsweep {
namespace {

using VariantName = std::pair<std::string_view, std::string_view>;  // With its benchmark.

VariantName variant_of(const Summary& summary) { return {summary.labels->benchmark, summary.labels->variant}; }

// In the order that they would win.
std::vector<const Summary*> contenders_in(const Contest& contest) {
  std::vector<const Summary*> contenders;
  if (contest.best != nullptr) contenders.push_back(contest.best);
  for (const Entry& entry : contest.entries) {
    if (entry.summary != contest.best && entry.summary->labels->role != Role::yardstick && !entry.is_barred)
      contenders.push_back(entry.summary);
  }
  return contenders;
}

}  // namespace

// A case that has passed, as a search's early leader may have, ends a row of convictions.
void bar_unaudited_cases(Contest& contest) {
  std::map<VariantName, size_t> convicted, passed;
  for (const Summary* other : contest.others) {
    if (other->is_audited) ++convicted[variant_of(*other)];
  }
  if (convicted.empty()) return;
  for (const Entry& entry : contest.entries) passed[variant_of(*entry.summary)] += entry.summary->is_audited ? 1 : 0;
  for (Entry& entry : contest.entries) {
    const VariantName variant = variant_of(*entry.summary);
    entry.is_barred = !entry.summary->is_audited && convicted[variant] >= most_convictions * (1 + passed[variant]);
  }
}

std::vector<const Summary*> cases_to_audit(const Contests& contests, const Manifest& manifest) {
  std::vector<const Summary*> cases;
  const Measure& measure = manifest.measure;
  const bool is_emulated = manifest.device_kind == DeviceKind::emulator;
  if (measure.audit == AuditScope::none || (is_emulated && !measure.audits_with(AuditPass::inputs))) return cases;
  std::set<VariantName> seen_in_run;
  for (const Contest& contest : contests) {
    if (contest.against_reference > 0) continue;
    if (measure.audit == AuditScope::all) {
      for (const Entry& entry : contest.entries) cases.push_back(entry.summary);
      continue;
    }
    std::set<VariantName> seen_in_contest;
    std::set<VariantName>& seen = is_emulated && contest.best == nullptr ? seen_in_run : seen_in_contest;
    for (const Summary* contender : contenders_in(contest)) {
      if (seen.insert(variant_of(*contender)).second) cases.push_back(contender);
    }
  }
  std::erase_if(cases, [](const Summary* summary) { return summary->is_audited; });
  return cases;
}

std::vector<std::string> barred_remarks(const Contest& contest) {
  std::map<VariantName, uint64_t> barred;
  for (const Entry& entry : contest.entries) {
    if (entry.is_barred) ++barred[variant_of(*entry.summary)];
  }
  std::vector<std::string> remarks;
  remarks.reserve(barred.size());
  for (const auto& [name, count] : barred) {
    remarks.push_back(
        fmt::format("{} cases of `{}` in a row failed their audits, so its other {} cannot win; mend the kernel, rule "
                    "the faulty cases out "
                    "with `where`, or run the spec with --set measure.audit=all",
                    most_convictions, name.second, counted(count, "unaudited case")));
  }
  return remarks;
}

}  // namespace warpsweep
