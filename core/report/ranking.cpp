#include "report/ranking.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <set>
#include <unordered_map>

#include "model/text.hpp"

namespace warpsweep {
namespace {

// Readings of one clock differ by this much.
constexpr double same_clock = 0.99;

bool competes(const Entry& entry) {
  return entry.record->role != Role::yardstick && entry.record->outcome.metric("time");
}

// Empty unless a playoff was held among just these records, and stored whole.
std::vector<const Record*> finalists_of(const Race& race) {
  std::vector<const Record*> finalists;
  std::string hash;
  uint64_t expected = 0;
  for (const Entry& entry : race.entries) {
    const std::optional<PlayoffResult>& result = entry.record->playoff;
    if (result && hash.empty()) hash = race.hash();
    if (!result || result->race != hash) continue;
    finalists.push_back(entry.record);
    expected = result->finalists;
  }
  return finalists.size() == expected ? finalists : std::vector<const Record*>{};
}

// A case that had no place in the playoff ties as it would with none, unless a quicker one lost there and
// the clock does not excuse it.
void order(Race& race) {
  std::ranges::stable_sort(race.entries, {}, [](const Entry& entry) { return time_of(*entry.record).median; });
  const std::vector<const Record*> finalists = finalists_of(race);
  race.finalists = finalists.size();
  const auto has_won = [](const Record* record) { return record->playoff && record->playoff->ranks_first; };
  const auto winner = std::ranges::find_if(finalists, has_won);
  const Record*& best = race.winner;
  if (winner != finalists.end()) best = *winner;
  double highest_clock = 0;
  for (const Entry& entry : race.entries)
    highest_clock = std::max(highest_clock, entry.record->outcome.metric("sm_clock").value_or(0));
  bool has_one_lost = false;
  size_t place = 0;
  for (Entry& entry : race.entries) {
    if (!competes(entry)) continue;
    if (best == nullptr) best = entry.record;
    const bool is_finalist = contains(finalists, entry.record);
    const bool is_beaten =
        has_one_lost && entry.record->outcome.metric("sm_clock").value_or(0) >= same_clock * highest_clock;
    const bool is_first = is_finalist ? has_won(entry.record) : !is_beaten && may_match(*entry.record, *best);
    has_one_lost |= is_finalist && !is_first;
    entry.rank = is_first ? 1 : std::max<size_t>(place + 1, 2);
    ++place;
  }
}

size_t count_cards(const std::vector<Entry>& entries) {
  std::set<std::string_view> uuids;
  for (const Entry& entry : entries) {
    if (entry.record->outcome.metric("time")) uuids.insert(entry.record->device.uuid);
  }
  return std::max<size_t>(uuids.size(), 1);
}

const Record* find_baseline(const std::vector<Entry>& entries, const std::vector<std::string>& baselines) {
  for (const std::string& name : baselines) {
    for (const Entry& entry : entries) {
      if (same_name(entry.record->which.variant, name) && entry.record->outcome.metric("time")) return entry.record;
    }
  }
  return nullptr;
}

}  // namespace

Estimate time_of(const Record& record) {
  const Outcome& outcome = record.outcome;
  const double time = outcome.metric("time").value_or(std::numeric_limits<double>::infinity());
  return {time, outcome.metric("time_low").value_or(time), outcome.metric("time_high").value_or(time)};
}

double clock_share(const Record& record, const Record& leader) {
  const std::optional<double> leaders_clock = leader.outcome.metric("sm_clock");
  const double share = leaders_clock ? record.outcome.metric("sm_clock").value_or(*leaders_clock) / *leaders_clock : 1;
  return share < same_clock ? share : 1;
}

bool may_match(const Record& record, const Record& leader, double slack) {
  return time_of(record).low * clock_share(record, leader) <= time_of(leader).high * (1 + slack);
}

std::string Race::hash() const {
  uint64_t sum = 0;
  for (const Entry& entry : entries) {
    if (competes(entry)) sum += random_bits(entry.record->which.id, static_cast<uint64_t>(entry.record->attempt));
  }
  return to_hex(sum);
}

std::vector<Race> rank(const std::vector<Record>& records, const std::vector<std::string>& baselines) {
  std::vector<Race> races;
  std::unordered_map<std::string, std::map<std::string, size_t>> positions;  // By problem, then model.
  for (const Record& record : records) {
    const Settings& params = record.which.problem->params;
    const std::string problem = key_of({record.task, params});
    const auto [found, is_new] = positions[problem].try_emplace(record.device.name, races.size());
    if (is_new) races.push_back({{record.task, params}, record.device.name, {}, {}});
    Race& race = races[found->second];
    if (record.outcome.status == Status::ok) {
      race.entries.push_back({&record, 0});
    } else {
      race.others.push_back(&record);
    }
  }
  for (const auto& [problem, by_model] : positions) {
    for (const auto& [model, position] : by_model) races[position].models = by_model.size();
  }
  for (Race& race : races) {
    order(race);
    race.cards = count_cards(race.entries);
    race.baseline = find_baseline(race.entries, baselines);
  }
  return races;
}

Tally tally_of(const std::vector<Record>& records, uint64_t planned) {
  Tally tally;
  for (const Record& record : records) tally.add(record.outcome.status);
  tally.missing = planned - records.size();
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
  return counted(total, "case") + (parts.empty() ? "" : ": " + join(parts, ", "));
}

}  // namespace warpsweep
