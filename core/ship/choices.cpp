#include "ship/choices.hpp"

#include <fmt/format.h>

#include <cmath>

#include "model/text.hpp"
#include "ship/fewest_kernels.hpp"
#include "ship/nearest.h"

namespace warpsweep {
namespace {

constexpr size_t most_left_out = 100;  // A larger run is sampled, since each problem is set against all the others.

// How much of the case's variant a receiver can use. 0 rules the variant out, and the highest in a contest wins.
int use_to(Receiver receiver, const Summary& summary, const Manifest& manifest) {
  if (receiver != Receiver::own_build && receiver != Receiver::launcher) return 1;
  const auto [plugin, benchmark] = find_benchmark(manifest.plugins, summary.labels->benchmark);
  const Variant* variant = benchmark != nullptr ? find_named(benchmark->variants, summary.labels->variant) : nullptr;
  if (receiver == Receiver::launcher)
    return variant != nullptr && plugin->is_described && !variant->is_launcher ? 1 : 0;
  if (variant == nullptr || (variant->knobs.empty() && variant->launch_kind == LaunchKind::own)) return 1;
  return plugin->source && !variant->is_python ? 3 : 2;
}

CaseFilter filter_for(const Contest& contest, const Manifest& manifest, Receiver receiver,
                      const CaseFilter& is_wanted) {
  int most_use = 1;
  for (const Entry& entry : contest.entries) {
    if (entry.rank > 0 && is_wanted(*entry.summary))
      most_use = std::max(most_use, use_to(receiver, *entry.summary, manifest));
  }
  return [=, &manifest](const Summary& summary) {
    return is_wanted(summary) && use_to(receiver, summary, manifest) == most_use &&
           (receiver == Receiver::reader || summary.read().outcome.verified);
  };
}

void require_comparable(const Run& one, const Run& other) {
  const Manifest &a = one.manifest(), &b = other.manifest();
  if (a.objective() == b.objective() && a.measure.cache == b.measure.cache && a.measure.timer == b.measure.timer)
    return;
  throw UserError(
      fmt::format("{} and {} share a problem, but differ in their `cache`, `timer` or objective, so neither's winner "
                  "is the better; name only one of them",
                  one.folder().string(), other.folder().string()));
}

double winning_score(const Contest& contest) {
  return contest.best != nullptr ? contest.score_of(*contest.best) : HUGE_VAL;
}

double distance_between(const Choice& swept, const Problem& problem) {
  std::vector<warpsweep_launching::Swept> own;
  std::vector<double> given;
  for (const auto& [name, value] : swept.problem().params) {
    const Setting* other = find_named(problem.params, name);
    if (other == nullptr || is_word(value) || is_word(other->value)) continue;
    own.push_back({to_real(value, {}, ""), false});
    given.push_back(to_real(other->value, {}, ""));
  }
  return warpsweep_launching::distance(own.data(), given.data(), static_cast<int>(own.size()));
}

}  // namespace

Choices choose_winners(std::deque<TunedRun>& runs, const ChoiceRequest& request) {
  const std::vector<const Manifest*> manifests =
      transformed(runs, [](const TunedRun& run) { return &run.run().manifest(); });
  const CaseFilter is_wanted = only_variant(request.variant, manifests);
  Choices choices;
  std::map<uint64_t, size_t> places;
  std::map<const Contest*, CaseFilter> filters;
  for (TunedRun& run : runs) {
    for (Contest& contest : run.contests()) {
      const CaseFilter filter = filter_for(contest, run.run().manifest(), request.receiver, is_wanted);
      narrow_winner(contest, filter);
      if (request.within) filters[&contest] = filter;
      const auto [place, is_new] = places.try_emplace(contest.any_case().contest(), choices.size());
      Choice& choice = is_new ? choices.emplace_back(Choice{&run, &contest}) : choices[place->second];
      require_comparable(choice.run->run(), run.run());
      if (winning_score(contest) < winning_score(*choice.contest)) choice = {&run, &contest};
    }
  }
  if (request.within) keep_fewest_kernels(choices, *request.within, filters);
  return choices;
}

const Choice* nearest_choice(const Choices& choices, const Problem& problem, const std::string& device,
                             const Choice* left_out) {
  std::vector<double> distances;
  for (const Choice& choice : choices) {
    const bool may_serve = &choice != left_out && choice.contest->best != nullptr &&
                           choice.contest->device() == device &&
                           same_name(choice.problem().benchmark, problem.benchmark);
    distances.push_back(may_serve ? distance_between(choice, problem) : warpsweep_launching::too_far);
  }
  const int nearest = warpsweep_launching::nearest_that_fits(
      static_cast<int>(choices.size()), [&](int i) { return distances[static_cast<size_t>(i)]; },
      [&](int i) { return choices[static_cast<size_t>(i)].fit().suits(problem.params); });
  return nearest >= 0 ? &choices[static_cast<size_t>(nearest)] : nullptr;
}

std::string cost_of_borrowing(const Choices& all) {
  Choices choices = all;
  std::erase_if(choices, [](const Choice& choice) {
    const Summary* best = choice.contest->best;
    return best == nullptr || choice.run->recipes().described({best->labels->benchmark, {}}) == nullptr;
  });
  if (choices.size() < 2) return "";
  size_t unfit = 0, untried = 0, judged = 0;
  double sum = 0, worst = -HUGE_VAL;
  std::string worst_problem;
  const size_t count = std::min(choices.size(), most_left_out);
  for (size_t i = 0; i < count; ++i) {
    const Choice& choice = choices[i * choices.size() / count];
    const Contest& contest = *choice.contest;
    const Choice* nearest = nearest_choice(choices, choice.problem(), contest.device(), &choice);
    const Summary* borrowed = nearest != nullptr ? choice.run->counterpart_in(contest, nearest->fit()) : nullptr;
    if (borrowed == nullptr || borrowed->status != Status::ok) {
      ++(nearest == nullptr ? unfit : untried);
      continue;
    }
    const double loss = std::max(loss_against_winner(contest, *borrowed), 0.0);
    ++judged;
    sum += loss;
    if (loss > worst) worst_problem = problem_label(choice.problem());
    worst = std::max(worst, loss);
  }
  std::vector<std::string> parts;
  if (judged > 0 && worst == 0) parts.push_back(fmt::format("{} would lose nothing", judged));
  if (worst > 0) {
    parts.push_back(fmt::format("{} would lose {:.1f}% on average, and {:.1f}% at worst, in {}", judged,
                                100 * sum / static_cast<double>(judged), 100 * worst, worst_problem));
  }
  if (untried > 0) parts.push_back(fmt::format("{} would get a kernel that the run has not timed there", untried));
  if (unfit > 0) parts.push_back(fmt::format("{} would get no kernel", unfit));
  return fmt::format(
      "a problem that was not swept takes the nearest problem's kernel; of {} swept problems, each left out in "
      "turn, {}",
      count, join(parts, "; "));
}

}  // namespace warpsweep
