#include "schedule/leaders.hpp"

#include "model/text.hpp"
#include "store/records.hpp"

namespace warpsweep {
namespace {

uint64_t contest_key(const Record& record) {
  return random_bits(problem_hash(record.task, record.which.problem->params), hash_of(record.device.name));
}

uint64_t variant_key(const Record& record) { return random_bits(contest_key(record), hash_of(record.which.variant)); }

}  // namespace

Leaders::Leaders(const Run& run)
    : manifest_(&run.manifest()), is_needed_(manifest_->search || manifest_->measure.drop > 0) {
  if (!is_needed_) return;
  // An audit may have convicted a case that has an `ok` record too.
  AttemptStatuses statuses;
  RecordReader(run, run.records_folder()).read_new([&](const Record& record, RecordPlace /*place*/) {
    if (record.outcome.audit) statuses[record.which.id] = {record.attempt, record.outcome.status};
  });
  RecordReader(run, run.records_folder()).read_new([&](const Record& record, RecordPlace /*place*/) {
    const auto convicted = statuses.find(record.which.id);
    if (convicted == statuses.end() || convicted->second.attempt < record.attempt) observe(record);
  });
}

// True for a yardstick, a baseline or a variant in a claim. Speedups and claims need such a variant's best case,
// however slow, so its cases are dropped only against that variant's own best time.
bool Leaders::needs_own_time(const Record& record) const {
  const auto is_its_name = [&](const std::string& name) { return same_name(name, record.which.variant); };
  const auto names_it = [&](const std::string& claim) {
    return std::ranges::any_of(split(claim, " (),"), is_its_name);
  };
  return record.role == Role::yardstick || std::ranges::any_of(manifest_->baselines, is_its_name) ||
         std::ranges::any_of(manifest_->claims, names_it);
}

void Leaders::observe(const Record& record) {
  if (!is_needed_ || record.outcome.status != Status::ok) return;
  const auto improve = [&](Leader& leader) {
    leader.score = std::min(leader.score, manifest_->objective().score_of(record.outcome).value_or(HUGE_VAL));
    leader.time = std::min(leader.time, record.outcome.metric(events_time_metric).value_or(time_of(record).high));
  };
  if (record.role != Role::yardstick) improve(leaders_[contest_key(record)]);
  if (needs_own_time(record)) improve(leaders_[variant_key(record)]);
}

Leaders::Leader Leaders::leader_at(uint64_t key) const {
  const auto found = leaders_.find(key);
  return found != leaders_.end() ? found->second : Leader{};
}

std::optional<double> Leaders::best_beside(const Record& record) const {
  const double score = is_needed_ ? leader_at(contest_key(record)).score : HUGE_VAL;
  return score < HUGE_VAL ? std::optional(manifest_->objective().value_of(score)) : std::nullopt;
}

double Leaders::drop_time_for(const Record& record) const {
  if (manifest_->measure.drop == 0) return HUGE_VAL;
  return manifest_->measure.drop * leader_at(needs_own_time(record) ? variant_key(record) : contest_key(record)).time;
}

}  // namespace warpsweep
