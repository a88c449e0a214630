#include "report/ranking.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <set>
#include <unordered_map>

#include "model/text.hpp"

namespace warpsweep {
namespace {

void order(std::vector<Entry>& entries) {
  std::ranges::stable_sort(entries, {}, [](const Entry& entry) { return time_of(*entry.record).median; });
  const Record* best = nullptr;
  size_t place = 0;
  for (Entry& entry : entries) {
    if (entry.record->role == Role::yardstick || !entry.record->outcome.metric("time")) continue;
    if (++place == 1) best = entry.record;
    entry.rank = time_of(*entry.record).overlaps(time_of(*best)) ? 1 : place;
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

const Record* Race::best() const {
  const auto first = std::ranges::find(entries, 1, &Entry::rank);
  return first == entries.end() ? nullptr : first->record;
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
    order(race.entries);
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
