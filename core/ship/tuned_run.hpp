// A stored run, opened to hand its winners over.
#pragma once

#include "results/ranking.hpp"
#include "ship/fit.hpp"
#include "worker/recipes.hpp"

namespace warpsweep {

class TunedRun {
 public:
  explicit TunedRun(const std::filesystem::path& folder);

  [[nodiscard]] const Run& run() const { return run_; }
  [[nodiscard]] const std::shared_ptr<const RecordIndex>& records() const { return records_; }
  [[nodiscard]] const Recipes& recipes() const { return recipes_; }
  // Their winners may be narrowed.
  Contests& contests() { return contests_; }
  // Contest::problem(), which is read only once.
  const Problem& problem_of(const Contest& contest);

  // The fit is confined if the same kernel is faulty at another of the run's problems.
  const Fit& fit_of(const Summary& summary);
  // The case that the fit's kernel is in the contest. Null if the kernel does not suit the contest, or was not tried
  // there.
  const Summary* counterpart_in(const Contest& contest, const Fit& fit);

 private:
  const std::deque<Space>& spaces();

  Run run_;
  std::shared_ptr<const RecordIndex> records_;
  Contests contests_;
  Recipes recipes_;
  std::optional<Spec> spec_;
  std::deque<Space> spaces_;
  std::map<const Contest*, Problem> problems_;
  std::map<const Summary*, Fit> fits_;
};

}  // namespace warpsweep
