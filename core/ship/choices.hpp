// Which case is handed over for each problem of one or more runs, and for the problems between them.
#pragma once

#include "ship/tuned_run.hpp"

namespace warpsweep {

// What the receiver of a winner can make use of.
enum class Receiver {
  reader,     // Any case, even one that is not verified.
  program,    // Any verified case.
  own_build,  // If there is one, a case with knobs or a shape to hand over, and best of all in the user's own source.
  launcher    // Only a `call`.
};

// A contest whose winner has been narrowed to what was asked for.
struct Choice {
  TunedRun* run = nullptr;
  Contest* contest = nullptr;

  [[nodiscard]] const Problem& problem() const { return run->problem_of(*contest); }
  // The contest must have a winner.
  [[nodiscard]] const Fit& fit() const { return run->fit_of(*contest->best); }
};
using Choices = std::vector<Choice>;

struct ChoiceRequest {
  Receiver receiver = Receiver::program;
  std::string variant{};           // If not empty, no other variant may win.
  std::optional<double> within{};  // The share by which a winner may be worse than the best, so that fewer kernels do.
};

// A choice for each task, problem and GPU model of the runs. Some may have no winner. Where several runs have one
// contest, the run with the best winner serves it. Throws a UserError if the runs' winners cannot be compared.
Choices choose_winners(std::deque<TunedRun>& runs, const ChoiceRequest& request);

// Of the choices with winners for this task and GPU model, the nearest to the problem whose kernel suits the problem.
// Null if there is none.
const Choice* nearest_choice(const Choices& choices, const Problem& problem, const std::string& device,
                             const Choice* left_out = nullptr);

// What the rule of the nearest loses on the swept problems, each left out in turn: a sentence with no capital or full
// stop. Empty unless a described benchmark has winners for several problems.
std::string cost_of_borrowing(const Choices& all);

}  // namespace warpsweep
