#include "search/proposer.hpp"

#include <algorithm>

#include "model/text.hpp"

namespace warpsweep {
namespace {

// The model needs so many results, of which so many have a score. Until then, cases are drawn at random.
constexpr size_t fewest_results = 4;
constexpr size_t fewest_scores = 2;
constexpr size_t teachers_leaders = 3;

// The shortlist has the neighbours of the best cases so far, and random ones; then, twice, those of its own best.
constexpr size_t leaders_to_vary = 6;
constexpr size_t random_candidates = 200;
constexpr size_t leads_to_vary = 4;
constexpr int rounds_of_leads = 2;
constexpr double work_for_neighbours = 0.0004 * Listing::second_of_work;
constexpr double work_for_random_candidates = 0.002 * Listing::second_of_work;

// After this with no new case, none is taken to be left.
constexpr double most_fruitless_work = 10 * Listing::second_of_work;
constexpr int most_fruitless_draws = 20'000;

// One more result matters less as they grow in number, so a long search goes in larger steps.
size_t window_after(const Search& search, size_t proposed) {
  return std::max<size_t>(search.parallel, std::min<size_t>(proposed / 10, 256));
}

size_t batch_size(const Search& search, size_t proposed) { return (window_after(search, proposed) + 1) / 2; }

uint64_t hash_of_configuration(const Configuration& configuration) {
  uint64_t hash = random_bits(0, configuration.space);
  for (const uint32_t position : configuration.point) hash = random_bits(hash, position);
  return hash;
}

Observations observations_of(const SearchState& state, const Scores& scores) {
  Observations observations;
  for (size_t i = 0; i < scores.size(); ++i) observations.push_back({&state.proposals[i].configuration, scores[i]});
  return observations;
}

// The best that have a score.
std::vector<Configuration> leaders_of(const Observations& observations, size_t most) {
  std::vector<Configuration> leaders;
  for (const auto& [configuration, score] : best_first(observations)) {
    if (score && leaders.size() < most) leaders.push_back(*configuration);
  }
  return leaders;
}

bool is_enough_for_model(const Scores& scores) {
  return scores.size() >= fewest_results &&
         std::ranges::count_if(scores, &std::optional<double>::has_value) >= std::ptrdiff_t{fewest_scores};
}

}  // namespace

size_t results_needed(const Search& search, size_t proposed) {
  const size_t may_be_pending = window_after(search, proposed) - batch_size(search, proposed);
  return proposed - std::min(proposed, may_be_pending);
}

Proposer::Proposer(const SearchSpace& space, size_t problem, Search search, uint64_t seed, Lessons lessons)
    : space_(space, problem),
      features_(space, space.problems()[problem].problem.benchmark),
      search_(std::move(search)),
      seed_(random_bits(seed, hash_of(key_of(space.problems()[problem].problem)))),
      lessons_(search_.strategy == Strategy::model ? std::move(lessons) : Lessons{}) {}

Batch Proposer::propose(const SearchState& state, const Scores& scores, size_t most) {
  const size_t proposed = state.proposals.size();
  const size_t budget_left = search_.cases > 0 ? search_.cases - proposed : SIZE_MAX;
  Draft draft{{}, std::min({batch_size(search_, proposed), most, budget_left}), Random(random_bits(seed_, proposed))};
  draft.batch.size = state.batches == 0 ? space_.size() : state.last.size;
  draft.batch.model = state.batches == 0 ? lessons_.state.last.model : state.last.model;
  for (const Proposal& earlier : state.proposals) {
    draft.cases.insert(earlier.which.id);
    draft.configurations.insert(hash_of_configuration(earlier.configuration));
  }
  if (state.batches == 0) {
    add_first_cases(draft);
  } else if (search_.strategy == Strategy::model &&
             (is_enough_for_model(scores) || is_enough_for_model(lessons_.scores))) {
    std::vector<Configuration> pending;
    for (size_t i = scores.size(); i < proposed; ++i) pending.push_back(state.proposals[i].configuration);
    add_from_model(draft, observations_of(state, scores), pending);
  }
  add_at_random(draft);
  draft.batch.is_exhausted = !draft.is_full();
  draft.batch.proposals.resize(std::min(draft.batch.proposals.size(), budget_left));
  return std::move(draft.batch);
}

void Proposer::add_if_new(Draft& draft, const Configuration& configuration) {
  if (!draft.configurations.insert(hash_of_configuration(configuration)).second) return;
  std::optional<Case> which = space_.case_at(configuration);
  if (which && draft.cases.insert(which->id).second)
    draft.batch.proposals.push_back({*std::move(which), configuration});
}

void Proposer::add_first_cases(Draft& draft) {
  for (const Configuration& start : space_.starting_points(draft.random)) add_if_new(draft, start);
  for (const Configuration& leader : leaders_of(observations_of(lessons_.state, lessons_.scores), teachers_leaders)) {
    double work = work_for_random_candidates;
    if (const std::optional<Configuration> own = space_.counterpart_of(leader, draft.random, work))
      add_if_new(draft, *own);
  }
}

void Proposer::add_from_model(Draft& draft, const Observations& own, const std::vector<Configuration>& pending) {
  const Observations teachers = observations_of(lessons_.state, lessons_.scores);
  std::vector<Configuration> leaders = leaders_of(own, leaders_to_vary);
  if (leaders.empty() && own.size() >= 2 * fewest_results) return;  // The teacher's advice has all failed.
  Shortlist shortlist(features_, own, teachers, pending, draft.batch.model, draft.random.below(UINT32_MAX));
  draft.batch.model = shortlist.model();
  std::unordered_set<uint64_t> listed = draft.configurations;
  const auto list = [&](std::vector<Configuration> some) {
    std::erase_if(some, [&](const Configuration& one) { return !listed.insert(hash_of_configuration(one)).second; });
    shortlist.add(some);
  };
  const auto list_neighbours = [&](const std::vector<Configuration>& centres) {
    std::vector<Configuration> all;
    for (const Configuration& centre : centres) {
      double work = work_for_neighbours;
      std::ranges::move(space_.neighbours_of(centre, draft.random, work), std::back_inserter(all));
    }
    list(std::move(all));
  };

  list_neighbours(leaders);
  std::vector<Configuration> others;
  double work = work_for_random_candidates;
  for (const Configuration& leader : leaders_of(teachers, 4 * leaders_to_vary)) {
    if (std::optional<Configuration> one = space_.counterpart_of(leader, draft.random, work)) others.push_back(*one);
  }
  for (size_t i = 0; i < random_candidates && work > 0; ++i) {
    if (std::optional<Configuration> one = space_.draw(draft.random, work)) others.push_back(*one);
  }
  list(std::move(others));
  for (int round = 0; round < rounds_of_leads; ++round) list_neighbours(shortlist.take_leads(leads_to_vary));

  while (!draft.is_full()) {
    const std::optional<Configuration> picked = shortlist.pick();
    if (!picked) return;
    add_if_new(draft, *picked);
  }
}

// Draws seldom find the last few cases of a space, so a list has the last word.
void Proposer::add_at_random(Draft& draft) {
  while (!draft.is_full()) {
    const size_t before = draft.batch.proposals.size();
    double work = most_fruitless_work;
    for (int draws = 0; draft.batch.proposals.size() == before && draws < most_fruitless_draws && work > 0; ++draws) {
      if (const std::optional<Configuration> drawn = space_.draw(draft.random, work)) add_if_new(draft, *drawn);
    }
    if (draft.batch.proposals.size() == before) break;
  }
  if (draft.is_full()) return;
  space_.for_each_listed([&](const Configuration& configuration) {
    add_if_new(draft, configuration);
    return !draft.is_full();
  });
}

}  // namespace warpsweep
