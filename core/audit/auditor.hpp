// Audits cases, and stores what each audit found.
#pragma once

#include "audit/schedules_pass.hpp"
#include "schedule/supervisor.hpp"
#include "store/records.hpp"

namespace warpsweep {

// Keeps what earlier audits have shown about each binary. The run must outlive this object.
class Auditor {
 public:
  explicit Auditor(const Run& run)
      : runner_(run), spec_(parse_stored_spec(run.manifest())), convictions_(run), passed_(run.audits_folder()) {}

  // Audits each `ok` record on a worker of its own model of GPU, and passes over a record that has no such worker. A
  // conviction goes to the run's records, and any other audit to its audits. Stops early after Slurm's warning of the
  // wall limit, and throws Interrupted on a stop signal.
  void audit(std::vector<Record> records, Workers& workers);
  // How many audits this object has stored.
  [[nodiscard]] size_t stored() const { return stored_; }

 private:
  void store(const Record& record);

  TrialRunner runner_;
  SchedulesPass schedules_{runner_};
  Spec spec_;
  RecordWriter convictions_, passed_;
  size_t stored_ = 0;
};

// Repeats a conviction in this process, on GPU `ordinal` or on the emulator. Throws NoDevice.
Outcome repeat_conviction(const Run& run, const Conviction& conviction, int ordinal);

}  // namespace warpsweep
