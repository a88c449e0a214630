#include "model/index.hpp"

#include <bit>
#include <unordered_set>

#include "model/repeatability.hpp"
#include "model/text.hpp"
#include "model/upgrades.hpp"

namespace warpsweep {
namespace {

// The same in whatever order and letter case the plugin has them, as with `key_of`, and far quicker than its text.
uint64_t hash_of_settings(uint64_t seed, const Settings& settings) {
  uint64_t sum = seed;
  for (const auto& [name, value] : settings) {
    const auto* whole = std::get_if<int64_t>(&value);
    const auto* real = std::get_if<double>(&value);
    const bool is_whole_real = real != nullptr && std::abs(*real) < 1e15 && *real == std::floor(*real);
    const uint64_t bits = whole != nullptr  ? static_cast<uint64_t>(*whole)
                          : is_whole_real   ? static_cast<uint64_t>(static_cast<int64_t>(*real))
                          : real != nullptr ? std::bit_cast<uint64_t>(*real)
                                            : hash_of(lower(std::get<std::string>(value)));
    sum += random_bits(hash_of(lower(name)), bits);
  }
  return random_bits(sum, 0);
}

// The time between events has no stored interval, so it is taken to be as precise as the other time.
void put_events_time_first(Record& record) {
  Outcome& outcome = record.outcome;
  const Estimate other = time_of(record);
  const double time = outcome.metrics.extract(events_time_metric).mapped();
  const double reach = time * other.precision();
  set_time(outcome, allowing_for({.kernels = outcome.metric(kernel_count_metric).value_or(1)},
                                 {time, time - reach, time + reach}));
  outcome.metrics[unranked_time_metric] = other.median;
  outcome.warnings.emplace_back("ranked by its time between events, since a rival has no other");
}

}  // namespace

uint64_t Summary::contest() const { return random_bits(problem, hash_of(labels->device)); }

Record Summary::read() const {
  Record record = labels->index->read(*this);
  if (yields_to_events) put_events_time_first(record);
  return record;
}

void set_time(Outcome& outcome, const Estimate& time) {
  const double before = outcome.metrics.at("time");
  for (auto& [name, value] : outcome.metrics) {
    if (const MetricInfo* info = find_runner_metric(name); info != nullptr && info->is_rate)
      value *= before / time.median;
  }
  outcome.metrics["time"] = time.median;
  outcome.metrics["time_low"] = std::max(time.low, 0.0);
  outcome.metrics["time_high"] = time.high;
}

Estimate time_of(const Record& record) {
  const Outcome& outcome = record.outcome;
  const double time = outcome.metric("time").value_or(HUGE_VAL);
  return {time, outcome.metric("time_low").value_or(time), outcome.metric("time_high").value_or(time)};
}

uint64_t problem_hash(const std::string& task, const Settings& params) {
  return hash_of_settings(hash_of(lower(task)), params);
}

Summary RecordIndex::summarise(const Record& record, RecordPlace place) {
  const Case& which = record.which;
  const std::optional<Audit>& audit = record.outcome.audit;
  const std::string& benchmark = which.problem->benchmark;
  const auto key = std::tie(benchmark, which.variant, record.device.name, record.device.uuid, record.role);
  auto labels = labels_.find(key);
  if (labels == labels_.end()) {
    const Summary::Labels made{this, benchmark, which.variant, record.device.name, record.device.uuid, record.role};
    labels = labels_.emplace(key, made).first;
  }
  return {
      .id = which.id,
      .problem = problem_hash(record.task, which.problem->params),
      .contender = hash_of_settings(random_bits(hash_of(benchmark), hash_of(which.variant)), which.knobs),
      .launch = record.outcome.launch_hash.empty() ? 0 : hash_of(record.outcome.launch_hash),
      .labels = &labels->second,
      .time = time_of(record),
      .score = objective_.score_of(record.outcome).value_or(HUGE_VAL),
      .place = place,
      .attempt = record.attempt,
      .sm_clock = static_cast<float>(std::clamp(record.outcome.metric("sm_clock").value_or(0), 0.0, 1e30)),
      .mean_error = static_cast<float>(std::clamp(record.outcome.metric(mean_error_metric).value_or(-1), -1.0, 1.0)),
      .status = record.outcome.status,
      .cause = record.outcome.cause,
      .is_retimed = record.outcome.is_retimed(),
      .has_first_release_timing = has_first_release_timing(record),
      .has_leaning_errors =
          std::ranges::any_of(record.outcome.accuracy, [](const Accuracy& one) { return one.lean != Lean::none; }),
      .was_gpu_shared = record.outcome.was_gpu_shared,
      .is_audited = audit && (audit->conviction || record.outcome.status == Status::ok),
      .has_doubts =
          !record.outcome.notes.empty() || (audit && std::ranges::any_of(audit->passes, &PassResult::is_avoidable))};
}

void RecordIndex::agree_on_timers() {
  if (std::ranges::none_of(summaries_, &Summary::is_retimed)) return;
  std::unordered_set<uint64_t> between_events;
  for (const Summary& one : summaries_) {
    if (one.status == Status::ok && one.has_time() && !one.is_retimed) between_events.insert(one.contest());
  }
  for (Summary& one : summaries_) {
    if (!one.is_retimed || !one.has_time() || !between_events.contains(one.contest())) continue;
    one.is_retimed = false;
    one.yields_to_events = true;
    one.playoff = nullptr;  // Its playoff was held by the other timer.
    const Record record = one.read();
    one.time = time_of(record);
    one.score = objective_.score_of(record.outcome).value_or(HUGE_VAL);
  }
}

HeldRecords::HeldRecords(std::vector<Record> records, std::vector<Case> missing, Objective objective)
    : RecordIndex(std::move(objective)), records_(std::move(records)), missing_(std::move(missing)) {
  for (uint32_t position = 0; const Record& record : records_) {
    Summary& summary = summaries_to_fill().emplace_back(summarise(record, {}));
    summary.position = position++;
    if (record.playoff) summary.playoff = &*record.playoff;
  }
  agree_on_timers();
}

void HeldRecords::for_each_case(const CaseVisitor& visit) const {
  for (const Summary& summary : summaries()) visit(records_[summary.position].which, &summary);
  for (const Case& which : missing_) visit(which, nullptr);
}

}  // namespace warpsweep
