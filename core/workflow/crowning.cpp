#include "workflow/crowning.hpp"

#include <fmt/format.h>

#include "audit/auditor.hpp"
#include "model/text.hpp"
#include "results/audits.hpp"
#include "results/phrases.hpp"
#include "store/case_locks.hpp"
#include "store/index.hpp"
#include "system/signals.hpp"
#include "workflow/playoffs.hpp"
#include "workflow/stored_runs.hpp"

namespace warpsweep {
namespace {

// The audits that are due for a run's cases, or for some of them.
class DueAudits {
 public:
  // With null `only`, for all cases. The arguments must outlive this object.
  DueAudits(const Run& run, const std::unordered_set<uint64_t>* only, const Devices& devices, Workers& workers)
      : run_(&run), only_(only), devices_(&devices), workers_(&workers) {}

  // Goes down each variant's ranking until a case passes. `records` are the present ones. Returns the records as they
  // then are, which are the same object if nothing was stored.
  std::shared_ptr<const RecordIndex> hold(std::shared_ptr<const RecordIndex> records) {
    while (can_go_on_ && !was_warned()) {
      const size_t earlier = stored();
      hold_round(due_in(*records));
      if (stored() == earlier) break;
      records = read_index(*run_, only_);
    }
    return records;
  }
  [[nodiscard]] std::vector<const Summary*> due_in(const RecordIndex& records) const {
    const Manifest& manifest = run_->manifest();
    return manifest.measure.audit != AuditScope::none ? cases_to_audit(rank(records, manifest), manifest)
                                                      : std::vector<const Summary*>{};
  }
  [[nodiscard]] size_t stored() const { return auditor_ ? auditor_->stored() : 0; }

 private:
  void hold_round(const std::vector<const Summary*>& due) {
    if (due.empty()) return;
    std::vector<Record> records = transformed(due, &Summary::read);
    const DeferredStop deferred;
    const OutliveClosedPipes notices_may_go_unread;
    try {
      if (workers_->empty()) start_workers(*devices_, *workers_);
      for (Worker& worker : *workers_) worker.device();
      if (!auditor_) notice("auditing " + counted(due.size(), "case"));
      const size_t earlier = stored();
      (auditor_ ? *auditor_ : auditor_.emplace(*run_)).audit(std::move(records), *workers_);
      if (stored() == earlier && !was_warned())
        notice(
            printable(fmt::format("the cases that ran on {} can be audited only there", due.front()->labels->device)));
    } catch (const FileError&) {
      throw;
    } catch (const UserError& error) {
      notice(fmt::format("no further audit can be held: {}", error.what()));
      can_go_on_ = false;
    }
  }

  const Run* run_;
  const std::unordered_set<uint64_t>* only_;
  const Devices* devices_;
  Workers* workers_;
  std::optional<Auditor> auditor_;
  bool can_go_on_ = true;
};

size_t count_wrong(const RecordIndex& records) {
  return static_cast<size_t>(std::ranges::count(records.summaries(), Status::wrong, &Summary::status));
}

// A conviction voids its contest's playoff, and a new playoff may bring another case to the top.
std::shared_ptr<const RecordIndex> settle(const Run& run, const std::unordered_set<uint64_t>* only, DueAudits& audits,
                                          const Devices& devices, Workers& workers) {
  std::shared_ptr<const RecordIndex> records = read_index(run, only);
  while (true) {
    records = hold_playoffs(run, std::move(records), only, devices, workers);
    const size_t wrong_before_audits = count_wrong(*records);
    records = audits.hold(std::move(records));
    if (count_wrong(*records) == wrong_before_audits) return records;
  }
}

}  // namespace

Results crown_winners(const Run& run, const Devices& devices, Workers& workers) {
  DueAudits audits(run, nullptr, devices, workers);
  return results_of(run, settle(run, nullptr, audits, devices, workers));
}

AuditProgress crown_within_shard(const Run& run, const Shard& shard, const PendingCases& cases, const Devices& devices,
                                 Workers& workers) {
  std::optional<CaseLocks> locks;
  if (run.manifest().search && !locks.emplace(run, shard.index).take_crowning()) return {};
  std::unordered_set<uint64_t> ids;
  for (const PendingCase& item : cases) ids.insert(item.id);
  const std::unordered_set<uint64_t>* only = locks ? nullptr : &ids;
  DueAudits audits(run, only, devices, workers);
  const std::shared_ptr<const RecordIndex> records = settle(run, only, audits, devices, workers);
  return {audits.stored(), was_warned() && !audits.due_in(*records).empty()};
}

bool audit_leaders(const Run& run, const std::unordered_set<uint64_t>& cases, const Devices& devices,
                   Workers& workers) {
  const std::shared_ptr<const RecordIndex> before = read_index(run, &cases);
  return count_wrong(*DueAudits(run, &cases, devices, workers).hold(before)) > count_wrong(*before);
}

}  // namespace warpsweep
