#include "results/audits.hpp"

#include <fmt/format.h>

#include <map>
#include <set>

#include "model/text.hpp"

namespace warpsweep {
namespace {

using VariantName = std::pair<std::string_view, std::string_view>;  // With its benchmark.

VariantName variant_of(const Summary& summary) { return {summary.labels->benchmark, summary.labels->variant}; }

}  // namespace

void bar_unaudited_cases(Contest& contest) {
  std::map<VariantName, size_t> convictions;
  for (const Summary* other : contest.others) {
    if (other->is_audited) ++convictions[variant_of(*other)];
  }
  if (convictions.empty()) return;
  for (Entry& entry : contest.entries)
    entry.is_barred = !entry.summary->is_audited && convictions[variant_of(*entry.summary)] >= most_convictions;
}

std::vector<const Summary*> cases_to_audit(const Contests& contests, const Manifest& manifest) {
  std::vector<const Summary*> cases;
  const AuditScope scope = manifest.measure.audit;
  if (scope == AuditScope::none) return cases;
  std::set<VariantName> served;
  for (const Contest& contest : contests) {
    if (contest.against_reference > 0) continue;
    if (contest.best != nullptr || manifest.device_kind == DeviceKind::cuda) served.clear();
    const auto consider = [&](const Summary& summary) {
      const bool is_first = served.insert(variant_of(summary)).second;
      if ((is_first || scope == AuditScope::all) && !summary.is_audited) cases.push_back(&summary);
    };
    if (contest.best != nullptr) consider(*contest.best);
    for (const Entry& entry : contest.entries) {
      const bool can_win = entry.summary->labels->role != Role::yardstick && !entry.is_barred;
      if (entry.summary != contest.best && (can_win || scope == AuditScope::all)) consider(*entry.summary);
    }
  }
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
    remarks.push_back(fmt::format(
        "{} cases of `{}` failed their audits, so its other {} cannot win; mend the kernel, rule the faulty cases out "
        "with `where`, or run the spec with --set measure.audit=all",
        most_convictions, name.second, counted(count, "unaudited case")));
  }
  return remarks;
}

}  // namespace warpsweep
