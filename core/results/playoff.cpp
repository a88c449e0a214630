#include "results/playoff.hpp"

#include <algorithm>
#include <cmath>

namespace warpsweep {
namespace {

constexpr size_t most_finalists = 8;
// A loser must be slower in nine of ten turns, which happens to an equally fast case once in a hundred playoffs.
constexpr size_t playoff_turns = 10;
constexpr double slack_between_cards = 0.03;

// The winner's index. Each time counts as a share of its turn's sum, so a slow turn weighs no more than a quick turn.
size_t quickest(const std::vector<TurnTimes>& all) {
  std::vector<double> sums(all.front().turns.size());
  for (const TurnTimes& times : all) std::ranges::transform(sums, times.turns, sums.begin(), std::plus{});
  const auto usual_share = [&](const TurnTimes& times) {
    std::vector<double> shares;
    std::ranges::transform(times.turns, sums, std::back_inserter(shares), std::divides{});
    return middle_mean(shares);
  };
  return static_cast<size_t>(std::ranges::min_element(all, {}, usual_share) - all.begin());
}

// A finalist's interval never narrows, since it mostly allows for what no sample can show.
Estimate interval_around(double time, const Estimate& before, const TurnTimes& times) {
  const Estimate turns = estimate_mean(times.turns);
  return {time, time - std::max(before.median - before.low, turns.median - turns.low),
          time + std::max(before.high - before.median, turns.high - turns.median)};
}

}  // namespace

std::vector<const Summary*> choose_finalists(const Contest& contest) {
  const Summary* leader = contest.best;
  std::vector<const Summary*> finalists;
  if (leader == nullptr || contest.finalists > 0 || !contest.is_by_time) return finalists;
  for (const auto& [summary, rank, is_barred] : contest.entries) {
    const double slack = summary->labels->device_uuid != leader->labels->device_uuid ? slack_between_cards : 0;
    if (rank == 0 || !may_match(*summary, *leader, slack)) continue;
    if (summary->has_first_release_timing) return {};
    finalists.push_back(summary);
  }
  // Few kernels depend on the clock alone, so a case that ran at a lower clock is credited with half of the fall.
  std::ranges::stable_sort(finalists, {}, [&](const Summary* summary) {
    return summary == leader ? 0 : summary->time.median * std::sqrt(clock_share(*summary, *leader));
  });
  finalists.resize(std::min(finalists.size(), most_finalists));
  if (finalists.size() < 2) finalists.clear();
  return finalists;
}

// A playoff is given up as soon as its pace shows that the fewest turns allowed would outlast one case's timeout.
TurnLimits playoff_limits(const Measure& measure) {
  TurnLimits limits{.most = playoff_turns, .seconds = 2 * measure.budget};
  limits.is_enough = [longest = measure.timeout](const std::vector<TurnTimes>& all, double seconds) {
    return seconds * fewest_samples_for_interval > longest * static_cast<double>(all.front().turns.size());
  };
  return limits;
}

std::vector<Record> decide_playoff(const Contest& contest, const std::vector<const Record*>& finalists,
                                   const std::vector<TurnTimes>& times, const DeviceInfo& device) {
  const size_t first = quickest(times);
  const TurnTimes& winner = times[first];
  const std::string hash = contest.hash();
  const auto has_like_samples = [&](const Record& record) {
    return record.device.uuid == device.uuid && !record.outcome.metric(unranked_time_metric);
  };
  std::vector<Record> records;
  for (size_t i = 0; i < finalists.size(); ++i) {
    Record& record = records.emplace_back(*finalists[i]);
    const Estimate ratio = paired_ratio(times[i], winner);
    record.playoff = {hash, finalists.size(), winner.turns.size(), ratio.median, ratio.low <= 1};
    std::vector<double>& samples = record.outcome.samples;
    if (has_like_samples(record)) samples.insert(samples.end(), times[i].samples.begin(), times[i].samples.end());
  }
  // The turns tell the finalists apart better than their own samples do, so their times keep the turns' ratios.
  const double time = has_like_samples(records[first]) ? estimate_median(records[first].outcome.samples).median
                                                       : time_of(records[first]).median;
  for (size_t i = 0; i < records.size(); ++i) {
    set_time(records[i].outcome,
             interval_around(time * paired_ratio(times[i], winner).median, time_of(records[i]), times[i]));
    records[i].device = device;
  }
  return records;
}

}  // namespace warpsweep
