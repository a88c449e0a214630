#include "store/pending.hpp"

#include <fmt/format.h>

#include "model/text.hpp"

namespace warpsweep {

PendingCases pending_cases(const Run& run, const std::vector<Status>& retry) {
  const AttemptStatuses statuses = read_statuses(run);
  PendingCases pending;
  std::shared_ptr<const Problem> problem;
  uint64_t problem_start = 0;
  run.for_each_case([&](const Case& which, uint64_t position) {
    if (!problem || *problem != *which.problem) problem_start = position;
    problem = which.problem;
    const auto earlier = statuses.find(which.id);
    if (earlier == statuses.end()) {
      pending.push_back({position, which.id, 1, problem_start});
    } else if (earlier->second.is_machine_trouble ||
               (contains(retry, earlier->second.status) && !earlier->second.is_conviction)) {
      pending.push_back({position, which.id, earlier->second.attempt + 1, problem_start});
    }
  });
  return pending;
}

std::string pending_text(const std::vector<PendingCases>& shards) {
  std::string lines;
  for (size_t shard = 0; shard < shards.size(); ++shard) {
    for (const auto& [position, id, attempt, problem] : shards[shard])
      lines += fmt::format("{} {} {:016x} {} {}\n", shard, position, id, attempt, problem);
  }
  return lines;
}

PendingCases read_pending(const std::filesystem::path& file, uint64_t shard, bool may_be_none) {
  std::ifstream stream = open_to_read(file);
  PendingCases pending;
  uint64_t owner = 0;
  for (PendingCase item;
       stream >> owner >> item.position >> std::hex >> item.id >> std::dec >> item.attempt >> item.problem;) {
    if (owner == shard) pending.push_back(item);
  }
  if (!stream.eof() || (pending.empty() && !may_be_none))
    throw UserError(fmt::format("{} is damaged, or has no task {}", file.string(), shard));
  return pending;
}

AttemptStatuses statuses_of(const Run& run, const PendingCases& pending) {
  std::unordered_set<uint64_t> ids;
  for (const PendingCase& item : pending) ids.insert(item.id);
  return read_statuses(run, &ids);
}

PendingCases still_open(const Run& run, PendingCases pending) {
  const AttemptStatuses statuses = statuses_of(run, pending);
  std::erase_if(pending, [&](const PendingCase& item) {
    const auto found = statuses.find(item.id);
    return found != statuses.end() && found->second.attempt >= item.attempt;
  });
  return pending;
}

}  // namespace warpsweep
