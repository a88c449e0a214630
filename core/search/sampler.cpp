#include "search/sampler.hpp"

#include <algorithm>
#include <cmath>

#include "search/repair.hpp"

namespace warpsweep {
namespace {

constexpr double most_listed_rows = 1 << 16;
// A repair takes about as long, and its points are less evenly spread.
constexpr int tries_before_repair = 200;
constexpr uint32_t most_values_counted = 64;
constexpr int most_estimates = 2000;

bool is_listed(const GroupTable& table) { return table.end == GroupTable::End::whole; }

}  // namespace

Sampler::Sampler(Slice slice, double work)
    : slice_(std::move(slice)), listing_(slice_, most_listed_rows, work), binding_(*slice_.space) {
  binding_.move_to(slice_.base);
}

void Sampler::scatter(const std::vector<size_t>& choices, Random& random) {
  for (const size_t choice : choices) binding_.set(choice, random.below(slice_.space->choices()[choice].size));
}

bool Sampler::draw_unlisted(const Group& group, Random& random, double& work) {
  while (work > 0) {
    for (int tries = 0; tries < tries_before_repair; ++tries) {
      scatter(group.choices, random);
      work -= 1 + static_cast<double>(group.choices.size());
      if (passes_all(binding_, group.conditions, work)) return true;
    }
    if (repair(binding_, group, {}, random, work)) return true;
  }
  return false;
}

std::optional<Point> Sampler::draw(Random& random, double& work) {
  if (listing_.is_empty()) return {};
  for (const GroupTable& table : listing_.tables()) {
    if (!is_listed(table) && draw_unlisted(table.group, random, work)) continue;
    if (table.rows == 0) return {};
    const uint64_t row = random.below(table.rows);
    for (size_t column = 0; column < table.group.choices.size(); ++column)
      binding_.set(table.group.choices[column], table.cell(row, column));
  }
  return binding_.point();
}

std::optional<Point> Sampler::legal_near(const Point& point, std::optional<size_t> kept, Random& random, double& work) {
  if (listing_.is_empty()) return {};
  binding_.move_to(point);
  for (const GroupTable& table : listing_.tables()) {
    if (!table.group.conditions.empty() && !repair(binding_, table.group, kept, random, work)) return {};
  }
  return binding_.point();
}

// Knuth's estimate: go down one random path, and multiply the numbers of legal values that each step had.
double Sampler::estimate_once(const std::vector<Step>& steps, Random& random, double& work) {
  double estimate = 1;
  for (const auto& [choice, conditions] : steps) {
    const uint32_t size = slice_.space->choices()[choice].size;
    const uint32_t counted = std::min(size, most_values_counted);
    std::vector<uint32_t> legal;
    for (uint32_t i = 0; i < counted; ++i) {
      binding_.set(choice, counted == size ? i : random.below(size));
      if (passes_all(binding_, conditions, --work)) legal.push_back(binding_.point()[choice]);
    }
    if (!legal.empty()) {
      estimate *= static_cast<double>(legal.size()) * size / counted;
      binding_.set(choice, legal[random.below(legal.size())]);
    } else if (counted == size || !solve_for(binding_, choice, conditions, random, work)) {
      return 0;
    }
  }
  return estimate;
}

SpaceSize Sampler::size(Random& random, double work) {
  SpaceSize size{slice_.space->combinations(slice_.choices), listing_.count(), !listing_.is_whole()};
  size.legal = std::min(size.legal, size.combinations);
  if (!size.is_estimate) return size;
  size.legal = 1;
  for (const GroupTable& table : listing_.tables()) {
    double sum = 0;
    int count = 0;
    const std::vector<Step> steps = steps_through(*slice_.space, table.group);
    for (double left = work; !is_listed(table) && left > 0 && count < most_estimates; ++count)
      sum += estimate_once(steps, random, left);
    size.legal *= std::max({std::round(sum / std::max(count, 1)), static_cast<double>(table.rows), 1.0});
  }
  size.legal = std::min(size.legal, size.combinations);
  return size;
}

std::string Sampler::why_nothing_is_found(Random& random, double work) {
  if (listing_.is_empty()) return why_empty(slice_, work);
  const double share = work / static_cast<double>(slice_.conditions.size());
  for (const GroupTable& table : listing_.tables()) {
    Group growing{table.group.choices, {}};
    for (const size_t condition : table.group.conditions) {
      growing.conditions.push_back(condition);
      if (double left = share; table.rows > 0 || draw_unlisted(growing, random, left)) continue;
      return condition_text(slice_.space->conditions()[condition]) + " was not true of any combination that was tried" +
             (growing.conditions.size() > 1 ? ", where the conditions before it were" : "");
    }
  }
  return "they are too rare to find";
}

}  // namespace warpsweep
