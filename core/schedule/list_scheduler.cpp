#include "schedule/list_scheduler.hpp"

namespace warpsweep {
namespace {

// A larger problem goes out in parts, so that the plan need not fit in memory.
constexpr size_t longest_queue = 16384;
// Fewer cases are not worth making a problem's inputs again for.
constexpr size_t fewest_to_share = 4;
// Much further ahead, the cache could drop a build before it is used.
constexpr size_t most_cases_ahead = 4096;

}  // namespace

ListScheduler::ListScheduler(const Run& run, PendingCases pending, std::vector<std::string> models)
    : pending_(std::move(pending)),
      reader_(run),
      reader_ahead_(run),
      models_(std::move(models)),
      queues_(models_.size()) {}

std::optional<ScheduledCase> ListScheduler::next(size_t worker, const IsBuilt& /*is_built*/) {
  Queue& queue = queues_[worker];
  if (queue.empty()) queue_next_problem(queue);
  if (queue.empty()) share_with(worker);
  if (queue.empty()) return {};
  ScheduledCase first = std::move(queue.front());
  queue.pop_front();
  return first;
}

std::optional<Case> ListScheduler::upcoming() {
  if (looked_at_ == pending_.size() || looked_at_ > finished_ + most_cases_ahead) return {};
  return reader_ahead_.at(pending_[looked_at_++].position);
}

void ListScheduler::queue_next_problem(Queue& queue) {
  for (const size_t first = queued_; queued_ < pending_.size() && queue.size() < longest_queue; ++queued_) {
    if (pending_[queued_].problem != pending_[first].problem) break;
    queue.push_back({reader_.at(pending_[queued_].position), pending_[queued_].attempt});
  }
}

void ListScheduler::share_with(size_t worker) {
  Queue* longest = &queues_[worker];
  for (size_t other = 0; other < queues_.size(); ++other) {
    if (models_[other] == models_[worker] && queues_[other].size() > longest->size()) longest = &queues_[other];
  }
  if (longest->size() < fewest_to_share) return;
  for (size_t left = longest->size() / 2; left > 0; --left) {
    queues_[worker].push_front(std::move(longest->back()));
    longest->pop_back();
  }
}

}  // namespace warpsweep
