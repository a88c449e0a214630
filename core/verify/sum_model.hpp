// How much a long sum may lose to rounding, given what the problem's buffers say about its terms.
#pragma once

#include "verify/expectation.hpp"

namespace warpsweep {

// The relative size of the jitter that moves both these inputs and their results by several units in the last place.
double jitter_size(const std::vector<const Buffer*>& buffers);

// The jitters for those inputs that can take one. Whole numbers are left alone, since they may be indices or labels.
std::vector<Jitter> jitters_for(const std::vector<const Buffer*>& buffers, double size);
// Moves the buffers' values. Each jitter gets a seed of its own, drawn from `seed`.
void apply_jitters(Device& device, std::vector<Jitter> jitters, uint64_t seed);

// All the coefficients for a part that has `count` results. The scales are left to the caller.
SumRounding sum_rounding(const std::vector<const Buffer*>& buffers, const Expectation::Part& part, uint64_t count,
                         uint64_t flops);

}  // namespace warpsweep
