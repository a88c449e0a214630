// The legal configurations of one problem, over all its variants: random ones, neighbours, and their cases.
#pragma once

#include "search/sampler.hpp"
#include "search/search_space.hpp"

namespace warpsweep {

// Functions that take `work` subtract what they use, as a Listing does. The search space must outlive it.
class ProblemSpace {
 public:
  ProblemSpace(const SearchSpace& space, size_t problem);

  SpaceSize size();
  // Each variant's defaults, the baseline's first; then the cases that claims pin. Where one is not legal, one near it.
  std::vector<Configuration> starting_points(Random& random);
  // Each variant is as likely as any other. Empty if it finds none.
  std::optional<Configuration> draw(Random& random, double& work);
  // They differ from it in one choice, and in any others that the conditions then demand.
  std::vector<Configuration> neighbours_of(const Configuration& centre, Random& random, double& work);
  // The same knobs as another problem's configuration has, or nearly, if this problem has its variant and sweep.
  std::optional<Configuration> counterpart_of(const Configuration& other, Random& random, double& work);
  // Those of the variants that could be listed whole, until `visit` returns false.
  void for_each_listed(const std::function<bool(const Configuration&)>& visit) const;

  // Empty where an axis cannot be worked out, or gives a value that its knob does not take.
  [[nodiscard]] std::optional<Case> case_at(const Configuration& configuration) const;

 private:
  struct Region {
    uint32_t space;
    Sampler sampler;
  };

  Region* region_with(const Configuration& configuration);
  std::optional<Configuration> start_in(Region& region, const Pins& pins, Random& random) const;

  const SearchSpace* space_;
  std::vector<Region> regions_;
};

}  // namespace warpsweep
