// The winning record of each of a run's cases, read from its files when it is wanted.
#pragma once

#include <memory>

#include "store/records.hpp"

namespace warpsweep {

// That of a playoff's finalist has the result, the times and the samples of its last playoff. With `only`, it has just
// those cases, in no order, and cannot go through the plan.
std::shared_ptr<const RecordIndex> read_index(const Run& run, const std::unordered_set<uint64_t>* only = nullptr);

}  // namespace warpsweep
