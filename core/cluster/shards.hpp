#pragma once

#include "store/pending.hpp"

namespace warpsweep {

// Cuts the cases, in order, into `count` shards of about one size, or one for each case if they are fewer.
// A problem stays whole, so that its inputs are made once and its rivals meet on one GPU, unless there are too few
// problems, or it is more than two shards' worth.
std::vector<PendingCases> cut_into_shards(const PendingCases& pending, uint64_t count);

}  // namespace warpsweep
