// A spec's spaces, cut into the problems that are each searched on their own.
#pragma once

#include <deque>

#include "model/search.hpp"
#include "plan/claim.hpp"
#include "plan/groups.hpp"

namespace warpsweep {

// The benchmarks of its spaces must outlive it.
class SearchSpace {
 public:
  // The cases that are ranked together: those of one task with the same parameters.
  struct Part {
    Problem problem;  // Its `benchmark` is the task.
    // For each space that has the problem, a point whose choices give its parameters. The baselines' come first.
    std::vector<Configuration> origins{};
    // An earlier problem of the task, whose results this one starts from. It is the one just before for the first few,
    // and then further back, so that more and more problems can be searched at once.
    std::optional<size_t> teacher{};
  };

  // Throws a UserError if there are too many problems. `claimed` are the cases that claims name.
  SearchSpace(std::deque<Space> spaces, const std::vector<std::string>& baselines, std::vector<Selector> claimed);

  [[nodiscard]] const std::deque<Space>& spaces() const { return spaces_; }
  [[nodiscard]] const std::vector<Part>& problems() const { return problems_; }
  [[nodiscard]] const std::vector<Selector>& claimed() const { return claimed_; }
  // Whether it is a point of one of the spaces, as one from a damaged file may not be.
  [[nodiscard]] bool holds(const Configuration& configuration) const;
  // All that may vary within a problem.
  [[nodiscard]] Slice slice_at(const Configuration& origin) const;

 private:
  void list_problems();
  void choose_teachers();

  std::deque<Space> spaces_;
  std::vector<Part> problems_;
  std::vector<Selector> claimed_;
};

}  // namespace warpsweep
