#include "ship/fewest_kernels.hpp"

namespace warpsweep {
namespace {

// A kernel, as its case in each contest that it can serve, and null in the others.
using Cover = std::vector<const Summary*>;

std::vector<Cover> kernels_for(const Choices& group, double within,
                               const std::map<const Contest*, CaseFilter>& filters) {
  std::vector<std::set<const Summary*>> near(group.size());
  std::vector<std::pair<size_t, const Summary*>> trusted;
  for (size_t i = 0; i < group.size(); ++i) {
    const Contest& contest = *group[i].contest;
    for (const auto& [summary, rank, is_barred] : contest.entries) {
      if (rank == 0 || loss_against_winner(contest, *summary) > within || !filters.at(&contest)(*summary)) continue;
      near[i].insert(summary);
      if (summary->is_audited || !contest.best->is_audited) trusted.emplace_back(i, summary);
    }
  }
  std::vector<Cover> kernels;
  for (const auto& [place, summary] : trusted) {
    const auto has_it = [at = place, wanted = summary](const Cover& kernel) { return kernel[at] == wanted; };
    if (std::ranges::any_of(kernels, has_it)) continue;
    Cover& kernel = kernels.emplace_back(group.size());
    for (size_t i = 0; i < group.size(); ++i) {
      const Summary* there = group[i].run->counterpart_in(*group[i].contest, group[i].run->fit_of(*summary));
      if (near[i].contains(there)) kernel[i] = there;
    }
    kernel[place] = summary;
  }
  return kernels;
}

// A search for the smallest set of kernels that serves every contest. Its first answer is the greedy one, and it stops
// improving on that after a fixed number of steps.
class CoverSearch {
 public:
  explicit CoverSearch(const std::vector<Cover>& kernels) : kernels_(&kernels) { extend(); }
  [[nodiscard]] const std::vector<const Cover*>& fewest() const { return fewest_; }

 private:
  static constexpr int most_steps = 20'000;

  [[nodiscard]] std::vector<size_t> unserved() const {
    std::vector<size_t> contests;
    for (size_t i = 0; i < kernels_->front().size(); ++i) {
      if (std::ranges::none_of(taken_, [&](const Cover* kernel) { return (*kernel)[i] != nullptr; }))
        contests.push_back(i);
    }
    return contests;
  }

  void extend() {
    const std::vector<size_t> contests = unserved();
    if (contests.empty()) fewest_ = taken_;
    if (contests.empty() || (!fewest_.empty() && (taken_.size() + 1 >= fewest_.size() || ++steps_ > most_steps)))
      return;
    std::vector<std::pair<std::ptrdiff_t, const Cover*>> options;
    for (const Cover& kernel : *kernels_) {
      if (kernel[contests.front()] != nullptr)
        options.emplace_back(-std::ranges::count_if(contests, [&](size_t i) { return kernel[i] != nullptr; }), &kernel);
    }
    std::ranges::sort(options);
    for (const auto& [gain, kernel] : options) {
      taken_.push_back(kernel);
      if (fewest_.empty() || taken_.size() < fewest_.size()) extend();
      taken_.pop_back();
    }
  }

  const std::vector<Cover>* kernels_;
  std::vector<const Cover*> taken_, fewest_;
  int steps_ = 0;
};

}  // namespace

void keep_fewest_kernels(const Choices& choices, double within, const std::map<const Contest*, CaseFilter>& filters) {
  // Only one run's cases for one task and GPU model can share a kernel.
  std::map<std::tuple<const TunedRun*, std::string, std::string>, Choices> groups;
  for (const Choice& choice : choices) {
    if (choice.contest->best != nullptr)
      groups[{choice.run, choice.problem().benchmark, choice.contest->device()}].push_back(choice);
  }
  for (const auto& [key, group] : groups) {
    const std::vector<Cover> kernels = kernels_for(group, within, filters);
    const CoverSearch search(kernels);
    for (size_t i = 0; i < group.size(); ++i) {
      narrow_winner(*group[i].contest, [&](const Summary& summary) {
        return std::ranges::any_of(search.fewest(), [&](const Cover* kernel) { return (*kernel)[i] == &summary; });
      });
    }
  }
}

}  // namespace warpsweep
