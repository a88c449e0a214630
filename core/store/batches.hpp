// A search's proposals. Batch K of problem P is the file search/P/K.json, which never changes.
#pragma once

#include "store/run.hpp"

namespace warpsweep {

// Adds those that follow the state's last. Returns whether there were any.
bool read_new_batches(const Run& run, size_t problem, SearchState& state);
// Stores it as the state's next batch, unless another process has just stored one. The state is left as it is.
void store_batch(const Run& run, size_t problem, const SearchState& state, const Batch& batch);

// Empty for a run that is no search.
std::optional<SearchOverview> read_overview(const Run& run);

}  // namespace warpsweep
