// Configurations that could be tried next, each with the gain that a model of the results so far expects of it.
#pragma once

#include <memory>

#include "search/features.hpp"

namespace warpsweep {

struct Observation {
  const Configuration* configuration = nullptr;
  std::optional<double> score;  // Empty if the case failed, was wrong or was skipped.
};
using Observations = std::vector<Observation>;

// The best first, and those with no score last.
Observations best_first(Observations observations);

// The model predicts a case's rank rather than its score, so it needs no scale, and outliers do not sway it.
class Shortlist {
 public:
  // `own` must have a score, or else `teachers` must. `pending` have been proposed and have no result yet; the picks
  // keep away from them. `model` is an earlier shortlist's, or empty.
  Shortlist(const Features& features, const Observations& own, const Observations& teachers,
            const std::vector<Configuration>& pending, const std::vector<double>& model, uint64_t seed);
  ~Shortlist();
  Shortlist(const Shortlist&) = delete;
  Shortlist& operator=(const Shortlist&) = delete;

  [[nodiscard]] std::vector<double> model() const;
  void add(const std::vector<Configuration>& configurations);
  // The most promising that this has not given before.
  std::vector<Configuration> take_leads(size_t count);
  // Removes the most promising. Those like it then promise less, which spreads a batch. Nothing may be added after.
  std::optional<Configuration> pick();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace warpsweep
