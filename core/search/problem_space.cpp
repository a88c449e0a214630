#include "search/problem_space.hpp"

#include <algorithm>
#include <bit>
#include <set>

#include "model/text.hpp"
#include "search/defaults.hpp"

namespace warpsweep {
namespace {

constexpr double listing_work = 0.25 * Listing::second_of_work;
constexpr double estimating_work = 0.02 * Listing::second_of_work;
constexpr double starting_work = 2 * Listing::second_of_work;
constexpr int starting_tries = 50;
constexpr uint32_t most_moves = 96;

// All of a short axis. Of a long one: the next values, some at every distance, and some anywhere.
std::set<uint32_t> moves_along(uint32_t size, uint32_t from, uint32_t wanted, Random& random) {
  std::set<uint32_t> moves;
  const auto add = [&](int64_t to) {
    if (to >= 0 && to < size && to != from) moves.insert(static_cast<uint32_t>(to));
  };
  add(int64_t{from} - 1);
  add(int64_t{from} + 1);
  for (uint32_t i = 0; i < std::min(wanted, size); ++i) {
    const int64_t distance = 1 + random.below(uint64_t{1} << random.below(std::bit_width(size)));
    add(wanted >= size ? i : i % 2 == 0 ? random.below(size) : from + (i % 4 == 1 ? distance : -distance));
  }
  return moves;
}

}  // namespace

ProblemSpace::ProblemSpace(const SearchSpace& space, size_t problem) : space_(&space) {
  const std::vector<Configuration>& origins = space.problems()[problem].origins;
  for (const Configuration& origin : origins)
    regions_.push_back({origin.space, {space.slice_at(origin), listing_work / static_cast<double>(origins.size())}});
}

SpaceSize ProblemSpace::size() {
  Random random(0);
  SpaceSize total;
  for (Region& region : regions_) total += region.sampler.size(random, estimating_work);
  return total;
}

std::optional<Case> ProblemSpace::case_at(const Configuration& configuration) const {
  Binding binding(space_->spaces()[configuration.space]);
  binding.move_to(configuration.point);
  try {
    return binding.make_case();
  } catch (const UserError&) {
    return {};
  }
}

std::optional<Configuration> ProblemSpace::start_in(Region& region, const Pins& pins, Random& random) const {
  const Point wanted = nearest_to_defaults(region.sampler.slice(), pins);
  double work = starting_work;
  for (int tries = 0; tries < 2 * starting_tries && work > 0; ++tries) {
    const std::optional<Point> point = tries < starting_tries ? region.sampler.legal_near(wanted, {}, random, work)
                                                              : region.sampler.draw(random, work);
    if (point && case_at({region.space, *point})) return Configuration{region.space, *point};
  }
  return {};
}

std::vector<Configuration> ProblemSpace::starting_points(Random& random) {
  std::vector<Configuration> points;
  std::set<const Variant*> started;
  for (Region& region : regions_) {
    const Variant* variant = &space_->spaces()[region.space].variant();
    if (started.contains(variant)) continue;
    if (std::optional<Configuration> point = start_in(region, {}, random)) {
      points.push_back(*std::move(point));
      started.insert(variant);
    }
  }
  for (const Selector& selector : space_->claimed()) {
    for (Region& region : regions_) {
      const Space& space = space_->spaces()[region.space];
      const auto pins = selector.pins.find(space.benchmark().name);
      if (pins == selector.pins.end() || !same_name(selector.variant, space.variant().name)) continue;
      const std::optional<Configuration> point = start_in(region, pins->second, random);
      const std::optional<Case> which = point ? case_at(*point) : std::nullopt;
      if (!point || !which || !selector.matches(*which)) continue;
      points.push_back(*point);
      break;
    }
  }
  return points;
}

std::optional<Configuration> ProblemSpace::draw(Random& random, double& work) {
  Region& region = regions_[random.below(regions_.size())];
  // A variant whose legal cases cannot be found must leave work for the others.
  const double share = work / static_cast<double>(regions_.size());
  double left = share;
  std::optional<Point> point = region.sampler.draw(random, left);
  work -= share - left;
  return point ? std::optional(Configuration{region.space, *std::move(point)}) : std::nullopt;
}

ProblemSpace::Region* ProblemSpace::region_with(const Configuration& configuration) {
  const std::vector<size_t> fixed = space_->spaces()[configuration.space].problem_choices();
  Region* found = nullptr;
  for (Region& region : regions_) {
    const auto agrees = [&](size_t choice) {
      return region.sampler.slice().base[choice] == configuration.point[choice];
    };
    if (region.space == configuration.space && (found == nullptr || std::ranges::all_of(fixed, agrees)))
      found = &region;
  }
  return found;
}

std::optional<Configuration> ProblemSpace::counterpart_of(const Configuration& other, Random& random, double& work) {
  Region* region = region_with(other);
  if (region == nullptr) return {};
  Point wanted = region->sampler.slice().base;
  for (const size_t choice : region->sampler.slice().choices) wanted[choice] = other.point[choice];
  std::optional<Point> point = region->sampler.legal_near(wanted, {}, random, work);
  return point ? std::optional(Configuration{other.space, *std::move(point)}) : std::nullopt;
}

std::vector<Configuration> ProblemSpace::neighbours_of(const Configuration& centre, Random& random, double& work) {
  Region* region = region_with(centre);
  if (region == nullptr) return {};
  Sampler& sampler = region->sampler;
  const Slice& slice = sampler.slice();
  double all_moves = 0;
  for (const size_t choice : slice.choices) all_moves += std::min(slice.space->choices()[choice].size, most_moves);
  std::vector<std::pair<size_t, uint32_t>> moves;
  for (const size_t choice : slice.choices) {
    const uint32_t size = slice.space->choices()[choice].size;
    const auto wanted = static_cast<uint32_t>(std::min(size, most_moves) * std::min(most_moves / all_moves, 1.0));
    for (const uint32_t to : moves_along(size, centre.point[choice], wanted, random)) moves.emplace_back(choice, to);
  }
  random.shuffle(moves);  // The work may run out.
  std::vector<Configuration> neighbours;
  for (const auto& [choice, to] : moves) {
    Point moved = centre.point;
    moved[choice] = to;
    if (std::optional<Point> point = sampler.legal_near(moved, choice, random, work))
      neighbours.push_back({centre.space, *std::move(point)});
  }
  return neighbours;
}

void ProblemSpace::for_each_listed(const std::function<bool(const Configuration&)>& visit) const {
  bool goes_on = true;
  for (const Region& region : regions_) {
    if (!goes_on || !region.sampler.listing().is_whole()) continue;
    region.sampler.listing().for_each([&](const Point& point) { return goes_on = visit({region.space, point}); });
  }
}

}  // namespace warpsweep
