// A run's records, of which only a summary of each is in memory. A million of them take about 130 MB.
#pragma once

#include <cmath>
#include <deque>
#include <functional>
#include <map>

#include "model/search.hpp"
#include "model/statistics.hpp"

namespace warpsweep {

class RecordIndex;

// Where an index finds a record again.
struct RecordPlace {
  uint32_t file = 0, length = 0;
  uint64_t offset = 0;
};

// As much of a record as it takes to count, rank and choose among them.
struct Summary {
  // What many records have in common.
  struct Labels {
    const RecordIndex* index = nullptr;
    std::string benchmark, variant, device, device_uuid;
    Role role = Role::contender;
  };

  uint64_t id = 0;
  uint64_t problem = 0;    // A hash of its task and parameters.
  uint64_t contender = 0;  // A hash of its benchmark, variant and knobs.
  uint64_t launch = 0;     // A hash of its `launch_hash`, or 0 if it has none.
  const Labels* labels = nullptr;
  const PlayoffResult* playoff = nullptr;
  Estimate time;            // Endless, if it has none.
  double score = HUGE_VAL;  // By the run's objective: the lowest is best. Endless, if it has none.
  RecordPlace place;
  int64_t attempt = 1;
  float sm_clock = 0;     // 0 if it is not known.
  float mean_error = -1;  // Negative if it is not known.
  uint32_t position = 0;  // In the plan.
  Status status = Status::ok;
  EndCause cause = EndCause::other;
  bool is_retimed = false, has_first_release_timing = false, has_leaning_errors = false, was_gpu_shared = false;
  bool yields_to_events = false;  // A rival has only its time between events, so this case is read with its own.
  bool is_audited = false;        // If the case is then not `ok`, its audit has convicted it.
  bool has_doubts = false;        // It has a note, or a gap in its audit that the user could have avoided.

  [[nodiscard]] bool has_time() const { return time.median < HUGE_VAL; }
  // The same for all cases that are ranked together: those of one problem on one model of GPU.
  [[nodiscard]] uint64_t contest() const;
  [[nodiscard]] Record read() const;
};

// Endless, for a record with no time.
Estimate time_of(const Record& record);
// Changes a time, and with it the rates of work.
void set_time(Outcome& outcome, const Estimate& time);
// As a Summary has it.
uint64_t problem_hash(const std::string& task, const Settings& params);

// The summaries point into it.
class RecordIndex {
 public:
  // With a null summary, the case has no record.
  using CaseVisitor = std::function<void(const Case&, const Summary*)>;

  explicit RecordIndex(Objective objective) : objective_(std::move(objective)) {}
  RecordIndex(const RecordIndex&) = delete;
  RecordIndex& operator=(const RecordIndex&) = delete;
  virtual ~RecordIndex() = default;

  // One for each case that has a record, in the plan's order.
  [[nodiscard]] const std::deque<Summary>& summaries() const { return summaries_; }
  [[nodiscard]] virtual Record read(const Summary& summary) const = 0;
  virtual void for_each_case(const CaseVisitor& visit) const = 0;

 protected:
  // With no playoff.
  Summary summarise(const Record& record, RecordPlace place);
  // Call once all summaries are in. Cases that are ranked together then have times from one timer.
  void agree_on_timers();
  std::deque<Summary>& summaries_to_fill() { return summaries_; }

 private:
  Objective objective_;
  std::deque<Summary> summaries_;
  std::map<std::tuple<std::string, std::string, std::string, std::string, Role>, Summary::Labels, std::less<>> labels_;
};

// Records and cases that are in memory already. The `missing` cases follow the others.
class HeldRecords final : public RecordIndex {
 public:
  explicit HeldRecords(std::vector<Record> records, std::vector<Case> missing = {}, Objective objective = {});

  [[nodiscard]] Record read(const Summary& summary) const override { return records_[summary.position]; }
  void for_each_case(const CaseVisitor& visit) const override;

 private:
  std::vector<Record> records_;
  std::vector<Case> missing_;
};

}  // namespace warpsweep
