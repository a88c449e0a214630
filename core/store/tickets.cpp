#include "store/tickets.hpp"

#include <fmt/format.h>

#include "model/text.hpp"

namespace warpsweep {

Tickets open_tickets(const Run& run, const std::vector<Status>& retry) {
  const Standings standings = read_standings(run);
  Tickets tickets;
  std::shared_ptr<const Problem> problem;
  uint64_t problem_start = 0;
  run.for_each_case([&](const Case& which, uint64_t position) {
    if (!problem || *problem != *which.problem) problem_start = position;
    problem = which.problem;
    const auto earlier = standings.find(which.id);
    if (earlier == standings.end()) {
      tickets.push_back({position, which.id, 1, problem_start});
    } else if (contains(retry, earlier->second.status)) {
      tickets.push_back({position, which.id, earlier->second.attempt + 1, problem_start});
    }
  });
  return tickets;
}

std::string tickets_text(const std::vector<Tickets>& shards) {
  std::string lines;
  for (size_t shard = 0; shard < shards.size(); ++shard) {
    for (const auto& [position, id, attempt, problem] : shards[shard])
      lines += fmt::format("{} {} {:016x} {} {}\n", shard, position, id, attempt, problem);
  }
  return lines;
}

Tickets read_tickets(const std::filesystem::path& file, uint64_t shard) {
  std::ifstream stream = open_to_read(file);
  Tickets tickets;
  uint64_t owner = 0;
  for (Ticket ticket;
       stream >> owner >> ticket.position >> std::hex >> ticket.id >> std::dec >> ticket.attempt >> ticket.problem;) {
    if (owner == shard) tickets.push_back(ticket);
  }
  if (!stream.eof() || tickets.empty())
    throw UserError(fmt::format("{} is damaged, or has no task {}", file.string(), shard));
  return tickets;
}

Standings standings_of(const Run& run, const Tickets& tickets) {
  std::unordered_set<uint64_t> ids;
  for (const Ticket& ticket : tickets) ids.insert(ticket.id);
  return read_standings(run, &ids);
}

Tickets still_open(const Run& run, Tickets tickets) {
  const Standings standings = standings_of(run, tickets);
  std::erase_if(tickets, [&](const Ticket& ticket) {
    const auto found = standings.find(ticket.id);
    return found != standings.end() && found->second.attempt >= ticket.attempt;
  });
  return tickets;
}

}  // namespace warpsweep
