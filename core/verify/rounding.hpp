// The default tolerance: the error that rounding would give, in any order of adding. docs/verifying.md has its limits.
#pragma once

#include <functional>

#include "verify/expectation.hpp"

namespace warpsweep {

// The largest typical size of any input's reals, or 1 if that is more: a formula's constants are often near 1.
double input_size_of(const std::vector<const Buffer*>& buffers);

// What a few operations for each element may lose. `typical` is the answer's typical size.
Allowance default_allowance(const ElementType& type, double typical, const std::vector<const Buffer*>& buffers);

// How `learn_rounding` gets its launches.
struct Jittering {
  // Starts afresh, calls `jitter_inputs`, and launches. False if there was no time, or the launch had a fault.
  std::function<bool(const Action& jitter_inputs)> launch;
  // True if later launches will be judged where nothing more can be learned, as those of a timed round are.
  bool must_last = false;
  uint64_t flops = 0;  // Of one launch, if the benchmark counts them.
};

// Widens the default tolerances to what long sums need, by watching how far each result moves when the inputs are
// jittered. Call it after a launch. It leaves the inputs and that launch's results as it found them.
void learn_rounding(Device& device, const std::vector<const Buffer*>& buffers,
                    const std::vector<Expectation*>& expectations, const Jittering& jittering);

// The error that element `index` of the part is now allowed.
double allowed_error(Device& device, const Expectation& expectation, const Expectation::Part& part, uint64_t index);

}  // namespace warpsweep
