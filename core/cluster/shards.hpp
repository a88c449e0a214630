#pragma once

#include "store/tickets.hpp"

namespace warpsweep {

// Cuts the tickets, in order, into `count` shards of about one size, or one for each ticket if they are fewer.
// A problem stays whole, so that its inputs are made once and its rivals meet on one GPU, unless there are too few
// problems, or it is more than two shards' worth.
std::vector<Tickets> cut_into_shards(const Tickets& tickets, uint64_t count);

}  // namespace warpsweep
