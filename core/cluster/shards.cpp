#include "cluster/shards.hpp"

#include <algorithm>
#include <queue>

namespace warpsweep {
namespace {

struct Stretch {
  uint64_t first = 0, size = 0;
  uint64_t pieces = 1;

  [[nodiscard]] double piece_size() const { return static_cast<double>(size) / static_cast<double>(pieces); }
  bool operator<(const Stretch& other) const { return piece_size() < other.piece_size(); }
};

// The places where a shard may end, in order. There are at least `count`.
std::vector<uint64_t> possible_ends(const PendingCases& pending, uint64_t count) {
  std::priority_queue<Stretch> problems;
  uint64_t pieces = 0;
  for (uint64_t first = 0, end = 1; end <= pending.size(); ++end) {
    if (end < pending.size() && pending[end].problem == pending[first].problem) continue;
    const uint64_t size = end - first;
    const Stretch problem{first, size, size * count > 2 * pending.size() ? size * count / pending.size() : 1};
    problems.push(problem);
    pieces += problem.pieces;
    first = end;
  }
  for (; pieces < count; ++pieces) {
    Stretch largest = problems.top();
    problems.pop();
    ++largest.pieces;
    problems.push(largest);
  }

  std::vector<uint64_t> ends;
  for (; !problems.empty(); problems.pop()) {
    const Stretch& problem = problems.top();
    for (uint64_t piece = 1; piece <= problem.pieces; ++piece)
      ends.push_back(problem.first + problem.size * piece / problem.pieces);
  }
  std::ranges::sort(ends);
  return ends;
}

}  // namespace

std::vector<PendingCases> cut_into_shards(const PendingCases& pending, uint64_t count) {
  count = std::min<uint64_t>(count, pending.size());
  const std::vector<uint64_t> ends = possible_ends(pending, count);
  std::vector<PendingCases> shards;
  uint64_t first = 0;
  size_t choice = 0;
  for (uint64_t left = count; left > 0; --left, ++choice) {
    // The end nearest to a fair share of what remains, that leaves an end for each later shard.
    const uint64_t fair = first + (pending.size() - first) / left;
    while (choice + left < ends.size() && ends[choice] + ends[choice + 1] < 2 * fair) ++choice;
    shards.emplace_back(pending.data() + first, pending.data() + ends[choice]);
    first = ends[choice];
  }
  return shards;
}

}  // namespace warpsweep
