// Replays measured tuning spaces through the search. See tools/bench-search.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <cmath>
#include <iostream>

#include "search/simulation.hpp"
#include "system/host.hpp"
#include "table.hpp"

namespace warpsweep::bench {
namespace {

constexpr std::array<size_t, 4> budgets{50, 100, 200, 400};
constexpr size_t seeds = 20;

// For each budget, the table's best time over the best that was found.
using Shares = std::array<double, budgets.size()>;

Shares replay(const Table& table, const SearchSpace& space, Strategy strategy, uint64_t seed) {
  const auto time_of = [&](const Proposal& proposal) { return table.time_at(proposal.configuration.point); };
  const Search search{.cases = budgets.back(), .strategy = strategy};
  const Scores times = simulate_search(space, 0, search, seed, time_of, {}, table.best_time()).scores;
  Shares shares{};
  for (size_t i = 0; i < budgets.size(); ++i) {
    for (size_t tried = 0; tried < std::min(budgets.at(i), times.size()); ++tried)
      shares.at(i) = std::max(shares.at(i), table.best_time() / times[tried].value_or(HUGE_VAL));
  }
  return shares;
}

Shares mean_of(const std::vector<Shares>& all) {
  Shares mean{};
  for (const Shares& shares : all) {
    for (size_t i = 0; i < mean.size(); ++i) mean.at(i) += shares.at(i) / static_cast<double>(all.size());
  }
  return mean;
}

Shares mean_over_seeds(const Table& table, Strategy strategy) {
  const SearchSpace space = table.search_space();
  std::vector<Shares> all(seeds);
  parallel_for(seeds, usable_cores(),
               [&](unsigned /*thread*/, uint64_t i) { all[i] = replay(table, space, strategy, i + 1); });
  return mean_of(all);
}

void replay_all(const std::vector<std::filesystem::path>& files) {
  if (files.empty()) throw UserError("usage: tools/bench-search FILE...");
  fmt::print("The best time over the best found, as a mean of {} seeds, after so many cases:\n", seeds);
  fmt::print("{:>6}    rows\n", fmt::join(budgets, " "));
  std::vector<Shares> by_model;
  std::vector<Shares> at_random;
  for (const std::filesystem::path& file : files) {
    const Table table(file);
    at_random.push_back(mean_over_seeds(table, Strategy::random));
    by_model.push_back(mean_over_seeds(table, Strategy::model));
    fmt::print("{:.4f} {:>7}  {}\n", fmt::join(by_model.back(), " "), table.size(), file.stem().string());
    std::fflush(stdout);
  }
  fmt::print("The means with `strategy: random`, and last with the default:\n{:.4f}\n{:.4f}\n",
             fmt::join(mean_of(at_random), " "), fmt::join(mean_of(by_model), " "));
}

}  // namespace
}  // namespace warpsweep::bench

int main(int count, char** words) {
  try {
    warpsweep::bench::replay_all({words + 1, words + count});
    return 0;
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 2;
  }
}
