// One case's audit, as its passes fill it in.
#pragma once

#include "worker/worker.hpp"

namespace warpsweep {

// Holds the case's record, and turns the passes' findings into the record that is stored.
class CaseAudit {
 public:
  // `worker` has the kind and model of device that the record is from, and must outlive this object.
  CaseAudit(Record record, const Measure& measure, Worker& worker);

  [[nodiscard]] const Record& record() const { return record_; }
  [[nodiscard]] const Case& which() const { return record_.which; }
  [[nodiscard]] Worker& worker() const { return *worker_; }
  [[nodiscard]] bool is_from_gpu() const { return record_.device.kind == DeviceKind::cuda; }
  // Whether the spec asks for the pass, and no pass has convicted the case yet.
  [[nodiscard]] bool needs(AuditPass pass) const;
  [[nodiscard]] const std::optional<Conviction>& conviction() const { return audit_.conviction; }
  [[nodiscard]] EndCause cause_of_conviction() const { return fault_.cause; }

  // A trial on the contents that the case was verified on, with the case's own leeway and `measure.timeout`.
  [[nodiscard]] Trial plain_trial() const;
  // The limit for a trial that may hang with no fault of the variant's, as one with fewer resident blocks may.
  [[nodiscard]] double short_timeout() const;

  // A pass may report several parts. If some of them pass and some do not run, the pass has passed in part.
  void pass(AuditPass pass) { add({pass}); }
  void leave_out(AuditPass pass, const std::string& why, bool is_avoidable = false) {
    add({pass, PassResult::End::not_run, why, is_avoidable});
  }
  void convict(AuditPass pass, const Conviction& conviction, const Outcome& fault);
  void add_to_message(const std::string& text) { fault_.message += text; }
  void add_note(const std::string& note);

  // The record with its audit: `wrong` after a conviction, and with no samples.
  [[nodiscard]] Record audited_record() const;

 private:
  void add(const PassResult& part);

  Record record_;
  const Measure* measure_;
  Worker* worker_;
  Audit audit_;
  Outcome fault_;
};

}  // namespace warpsweep
