// What is left to do in a run.
#pragma once

#include <vector>

#include "store/records.hpp"

namespace warpsweep {

// One attempt at one case.
struct Ticket {
  uint64_t position = 0;  // In the plan.
  uint64_t id = 0;
  int64_t attempt = 1;
  uint64_t problem = 0;  // The same for the cases of one problem.
};
// In the plan's order.
using Tickets = std::vector<Ticket>;

// For each case with no record, or whose status is one of `retry`.
Tickets open_tickets(const Run& run, const std::vector<Status>& retry);

// A line for each ticket, which starts with the number of the shard that it is in.
std::string tickets_text(const std::vector<Tickets>& shards);
// Throws if the file is damaged, or has none for the shard.
Tickets read_tickets(const std::filesystem::path& file, uint64_t shard);

Standings standings_of(const Run& run, const Tickets& tickets);
// Those that have no record of their attempt, or of a later one.
Tickets still_open(const Run& run, Tickets tickets);

}  // namespace warpsweep
