// A configuration as the numbers by which the model tells how alike two are.
//
// An axis gives up to three: which value it has, that value's place in their order, and whether it is a power of two.
// A shape gives them for each side and for its volume. Axes of one name share their features across variants and
// sweeps.
#pragma once

#include <map>
#include <span>

#include "search/search_space.hpp"

namespace warpsweep {

class Features {
 public:
  // Of the spaces of one task.
  Features(const SearchSpace& space, const std::string& task);

  [[nodiscard]] size_t count() const { return priors_.size(); }
  // How much a difference in each is thought to matter, before any result.
  [[nodiscard]] const std::vector<double>& priors() const { return priors_; }
  // The features that are 1 for a power of two. Only an axis that has other values too has one.
  [[nodiscard]] const std::vector<size_t>& powers_of_two() const { return powers_of_two_; }
  // Two values of a feature that differ by 1 or more have nothing in common. `is_teachers` sets a configuration of
  // another problem apart.
  void write(const Configuration& configuration, bool is_teachers, std::span<float> features) const;

 private:
  // How one choice of one space gives one feature.
  struct Source {
    size_t choice = 0, feature = 0;
    std::vector<float> by_position;  // Empty for a very long axis, whose positions are spread evenly from 0 to 1.
    uint32_t size = 0;
  };
  // The values that an axis, or one side of it, has in one space.
  struct Column {
    size_t space = 0, choice = 0;
    uint32_t size = 0;
    std::vector<Value> values;  // Empty for a very long axis.
  };

  static void add_columns(std::map<std::string, std::vector<Column>>& columns, const Space& space, size_t index);
  void add_features(const std::vector<Column>& columns, double share);

  std::vector<double> priors_;
  std::vector<size_t> powers_of_two_;
  std::vector<std::vector<Source>> sources_;  // For each space.
  std::vector<float> variants_;               // For each space, the first that has its variant.
};

}  // namespace warpsweep
