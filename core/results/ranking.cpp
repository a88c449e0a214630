#include "results/ranking.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <unordered_map>

#include "model/error.hpp"
#include "model/text.hpp"
#include "plan/names.hpp"
#include "results/accuracy.hpp"
#include "results/audits.hpp"

namespace warpsweep {
namespace {

// Two readings of one clock rate may differ by 1%, so a ratio of at least this counts as the same clock.
constexpr double same_clock = 0.99;

bool competes(const Entry& entry) {
  return entry.summary->labels->role != Role::yardstick && entry.summary->has_time() && !entry.is_barred;
}

// Empty unless a playoff was held for exactly the contest's present records, and every finalist's result was stored.
std::vector<const Summary*> finalists_of(const Contest& contest) {
  std::vector<const Summary*> finalists;
  std::string hash;
  uint64_t expected = 0;
  for (const Entry& entry : contest.entries) {
    const PlayoffResult* result = entry.summary->playoff;
    if (result != nullptr && hash.empty()) hash = contest.hash();
    if (result == nullptr || result->contest != hash) continue;
    finalists.push_back(entry.summary);
    expected = result->finalists;
  }
  return finalists.size() == expected ? finalists : std::vector<const Summary*>{};
}

// A finalist ranks first if the playoff says so, and any other case if its interval overlaps the winner's. No case
// after the winner ranks first once a quicker one has not.
void order_by_time(Contest& contest) {
  std::ranges::stable_sort(contest.entries, {}, [](const Entry& entry) { return entry.summary->time.median; });
  const std::vector<const Summary*> finalists = finalists_of(contest);
  contest.finalists = finalists.size();
  const auto has_won = [](const Summary* finalist) { return finalist->playoff->ranks_first; };
  if (const auto winner = std::ranges::find_if(finalists, has_won); winner != finalists.end()) contest.best = *winner;
  bool has_one_lost = false;
  size_t place = 0;
  for (Entry& entry : contest.entries) {
    if (!competes(entry)) continue;
    if (contest.best == nullptr) contest.best = entry.summary;
    const bool ties = contains(finalists, entry.summary) ? has_won(entry.summary)
                                                         : entry.summary->time.low <= contest.best->time.high;
    const bool is_first = entry.summary == contest.best || (ties && !has_one_lost);
    has_one_lost |= !is_first;
    entry.rank = is_first ? 1 : std::max<size_t>(place + 1, 2);
    ++place;
  }
}

// With no interval to go by, only equal scores tie.
void order_by_score(Contest& contest) {
  std::ranges::stable_sort(contest.entries, {}, [](const Entry& entry) { return entry.summary->score; });
  size_t place = 0;
  for (Entry& entry : contest.entries) {
    if (entry.summary->labels->role == Role::yardstick || entry.summary->score == HUGE_VAL || entry.is_barred) continue;
    if (contest.best == nullptr) contest.best = entry.summary;
    ++place;
    entry.rank = entry.summary->score == contest.best->score ? 1 : place;
  }
}

// A rate gives the same order as the time if every case does the same work.
bool is_decided_by_time(const Contest& contest, const Objective& objective) {
  if (objective.is_time() || !objective.favours_speed()) return objective.is_time();
  std::optional<double> first_work;
  return std::ranges::all_of(contest.entries, [&](const Entry& entry) {
    if (!competes(entry)) return true;
    const double work = entry.summary->score * entry.summary->time.median;
    if (!first_work) first_work = work;
    return std::abs(work / *first_work - 1) < 1e-6;
  });
}

size_t count_cards(const std::vector<Entry>& entries) {
  std::set<std::string_view> uuids;
  for (const Entry& entry : entries) {
    if (entry.summary->has_time()) uuids.insert(entry.summary->labels->device_uuid);
  }
  return std::max<size_t>(uuids.size(), 1);
}

const Summary* find_baseline(const std::vector<Entry>& entries, const std::vector<std::string>& baselines) {
  for (const std::string& name : baselines) {
    for (const Entry& entry : entries) {
      if (same_name(entry.summary->labels->variant, name) && entry.summary->has_time() && !entry.is_barred)
        return entry.summary;
    }
  }
  return nullptr;
}

Contests gather_contests(const RecordIndex& records) {
  Contests contests;
  std::unordered_map<uint64_t, size_t> positions;  // By problem and model.
  for (const Summary& summary : records.summaries()) {
    const auto [found, is_new] = positions.try_emplace(summary.contest(), contests.size());
    Contest& contest = is_new ? contests.emplace_back() : contests[found->second];
    if (summary.status == Status::ok) {
      contest.entries.push_back({&summary, 0});
    } else {
      contest.others.push_back(&summary);
    }
  }
  return contests;
}

}  // namespace

double clock_share(const Summary& summary, const Summary& leader) {
  const double share = leader.sm_clock > 0 && summary.sm_clock > 0 ? double{summary.sm_clock} / leader.sm_clock : 1;
  return share < same_clock ? share : 1;
}

bool may_match(const Summary& summary, const Summary& leader, double slack) {
  return summary.time.low * clock_share(summary, leader) <= leader.time.high * (1 + slack);
}

std::vector<Row> read_rows(std::span<const Entry> entries) {
  return transformed(entries, [](const Entry& entry) {
    return Row{std::make_shared<Record>(entry.summary->read()), entry.rank};
  });
}

Problem Contest::problem() const {
  const Record record = any_case().read();
  return {record.task, record.which.problem->params};
}

size_t Contest::ties() const {
  if (outright != nullptr) return 0;
  return static_cast<size_t>(std::max<std::ptrdiff_t>(std::ranges::count(entries, 1, &Entry::rank) - 1, 0));
}

std::string Contest::hash() const {
  uint64_t sum = 0;
  for (const Entry& entry : entries) {
    if (competes(entry)) sum += random_bits(entry.summary->id, static_cast<uint64_t>(entry.summary->attempt));
  }
  return to_hex(sum);
}

Contests rank(const RecordIndex& records, const Manifest& manifest) {
  const Objective objective = manifest.objective();
  Contests contests = gather_contests(records);
  std::unordered_map<uint64_t, size_t> models;
  for (const Contest& contest : contests) ++models[contest.any_case().problem];
  for (Contest& contest : contests) {
    bar_unaudited_cases(contest);
    contest.is_by_time = is_decided_by_time(contest, objective);
    contest.against_reference = cases_against_reference(contest, manifest);
    if (contest.against_reference == 0) contest.is_by_time ? order_by_time(contest) : order_by_score(contest);
    contest.models = models[contest.any_case().problem];
    contest.cards = count_cards(contest.entries);
    contest.baseline = find_baseline(contest.entries, manifest.baselines);
  }
  return contests;
}

double loss_against_winner(const Contest& contest, const Summary& summary) {
  const double best = contest.score_of(*contest.best), own = contest.score_of(summary);
  return own == best ? 0 : (own - best) / std::abs(best);
}

void narrow_winner(Contest& contest, const CaseFilter& allows) {
  if (contest.best == nullptr || allows(*contest.best)) return;
  if (contest.outright == nullptr) contest.outright = contest.best;
  const auto next =
      std::ranges::find_if(contest.entries, [&](const Entry& one) { return one.rank > 0 && allows(*one.summary); });
  contest.best = next != contest.entries.end() ? next->summary : nullptr;
}

CaseFilter only_variant(const std::string& name, const std::vector<const Manifest*>& runs) {
  std::vector<const Benchmark*> benchmarks;
  for (const Manifest* manifest : runs)
    std::ranges::copy(benchmarks_in(manifest->plugins), std::back_inserter(benchmarks));
  if (const std::vector<std::string> known = variant_names(benchmarks); !name.empty() && !contains(known, lower(name)))
    throw UserError(fmt::format("unknown variant `{}`; {}", name, suggest(name, known)));
  return [name](const Summary& summary) { return name.empty() || same_name(summary.labels->variant, name); };
}

}  // namespace warpsweep
