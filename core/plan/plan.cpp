#include "plan/plan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <unordered_map>
#include <unordered_set>

#include "model/text.hpp"
#include "plan/binding.hpp"
#include "plan/listing.hpp"
#include "plan/sweeps.hpp"

namespace warpsweep {
namespace {

constexpr double most_plain_work = 60 * Listing::second_of_work;
constexpr size_t most_reasons = 3;

// Drops cases that it has seen, and gathers the rest by problem, in the order that the problems first came.
class Collector {
 public:
  void add(Case which) {
    if (!seen_.insert(which.id).second) return;
    const uint64_t key = hash_of(key_of(*which.problem));
    const auto [found, is_new] = positions_.try_emplace(key, problems_.size());
    std::vector<Case>& cases = is_new ? problems_.emplace_back() : problems_[found->second];
    if (!is_new) which.problem = cases.front().problem;
    cases.push_back(std::move(which));
  }

  Plan finish() {
    Plan plan;
    plan.problem_count = problems_.size();
    for (; !problems_.empty(); problems_.pop_front())
      std::ranges::move(problems_.front(), std::back_inserter(plan.cases));
    return plan;
  }

 private:
  std::unordered_set<uint64_t> seen_;
  std::unordered_map<uint64_t, size_t> positions_;
  std::deque<std::vector<Case>> problems_;
};

// A sweep that is small enough to walk through with no pruning is given the time that takes, up to about a minute.
double work_allowed(const Sweeps& sweeps, const PlanLimits& most) {
  double combinations = 0;
  double work = 0;
  sweeps.for_each_space([&](const Space& space) {
    const double count = space.combinations(space.all_choices());
    combinations += count;
    for (const Space::Condition& condition : space.conditions()) work += count * static_cast<double>(condition.cost);
  });
  return combinations <= most.combinations && work <= most_plain_work ? HUGE_VAL : most.work;
}

// This comes before any case is made, so that a mistake in the last sweep, or one far too large, is refused at once.
std::deque<Listing> list_points(const Sweeps& sweeps, const PlanLimits& most, double work) {
  std::deque<Listing> listings;
  double room = most.cases;
  double work_for_cases = 0;
  sweeps.for_each_space([&](const Space& space) {
    const Listing& listing = listings.emplace_back(whole_of(space), room, work);
    listing.require_no_error();
    if ((room -= listing.count()) < 0) {
      space.where().fail(
          fmt::format("the sweep has more than {:g} million cases; narrow it with `where`, or find its best with "
                      "`search: {{cases: 200}}`",
                      most.cases / 1e6));
    }
    for (const Space::Dimension& dimension : space.dimensions()) {
      if (!dimension.depends_on.empty())
        work_for_cases += listing.count() * static_cast<double>(dimension.values.node_count());
    }
    if (!listing.is_whole() || work_for_cases > most_plain_work) {
      space.where().fail(
          fmt::format("listing the cases among its {:.3g} combinations would take too long; split it, "
                      "write conditions that each name fewer axes, or find its best with `search: {{cases: 200}}`",
                      space.combinations(space.all_choices())));
    }
  });
  return listings;
}

}  // namespace

Plan make_plan(const Spec& spec, const std::vector<Plugin>& plugins, DeviceKind kind, PlanLimits most) {
  const Sweeps sweeps(spec, plugins, kind);
  const double work = work_allowed(sweeps, most);
  std::deque<Listing> listings = list_points(sweeps, most, work);
  const bool is_empty = std::ranges::all_of(listings, &Listing::is_empty);
  Collector collector;
  std::vector<std::string> reasons;
  sweeps.for_each_space([&](const Space& space) {
    if (is_empty && reasons.size() < most_reasons) {
      if (std::string reason = why_empty(whole_of(space), most.work / 4); !contains(reasons, reason))
        reasons.push_back(std::move(reason));
    }
    Binding binding(space);
    listings.front().for_each([&](const Point& point) {
      binding.move_to(point);
      collector.add(binding.make_case());
      return true;
    });
    listings.pop_front();
  });

  Plan plan = collector.finish();
  plan.why_empty = join(reasons, "; ");
  plan.plugins = sweeps.used_plugins();
  return plan;
}

Shard parse_shard(const std::string& text) {
  const Location where{"--shard " + text};
  const size_t slash = text.find('/');
  if (slash == std::string::npos) where.fail("write I/N, such as 0/4");
  const auto number = [&](const std::string& part) { return read_integer({part, where}, "each part"); };
  const int64_t index = number(text.substr(0, slash));
  const int64_t count = number(text.substr(slash + 1));
  if (count < 1 || static_cast<double>(count) > PlanLimits{}.cases) where.fail("N must be from 1 to 2 million");
  if (index < 0 || index >= count) where.fail(fmt::format("shards count from 0, so I must be from 0 to {}", count - 1));
  return {static_cast<uint64_t>(index), static_cast<uint64_t>(count)};
}

}  // namespace warpsweep
