// Audits cases, and stores what each audit found.
#pragma once

#include "audit/schedules_pass.hpp"
#include "schedule/supervisor.hpp"

namespace warpsweep {

// Keeps what earlier audits have shown about each binary. The run must outlive this object.
class Auditor {
 public:
  explicit Auditor(const Run& run) : runner_(run), spec_(parse_stored_spec(run.manifest())) {}

  // Audits each `ok` record on a worker of its own model of GPU, and passes over a record that has no such worker. A
  // conviction goes to the run's records, and any other audit to its audits. Returns how many audits were stored. Stops
  // early after Slurm's warning of the wall limit, and throws Interrupted on a stop signal.
  size_t audit(std::vector<Record> records, Workers& workers);

 private:
  TrialRunner runner_;
  SchedulesPass schedules_{runner_};
  Spec spec_;
};

// Repeats a conviction in this process, on GPU `ordinal` or on the emulator. Throws NoDevice.
Outcome repeat_conviction(const Run& run, const Conviction& conviction, int ordinal);

}  // namespace warpsweep
