#include "runner/dealer.hpp"

namespace warpsweep {
namespace {

// A larger problem goes out in parts, so that the plan need not fit in memory.
constexpr size_t largest_hand = 16384;
// Fewer cases are not worth making a problem's inputs again for.
constexpr size_t fewest_to_share = 4;

}  // namespace

std::optional<Dealer::Deal> Dealer::next(size_t worker) {
  std::deque<Deal>& hand = hands_[worker];
  if (hand.empty()) deal_problem(hand);
  if (hand.empty()) share_with(worker);
  if (hand.empty()) return {};
  Deal deal = std::move(hand.front());
  hand.pop_front();
  return deal;
}

void Dealer::deal_problem(std::deque<Deal>& hand) {
  const Tickets& tickets = *tickets_;
  for (const size_t first = dealt_; dealt_ < tickets.size() && hand.size() < largest_hand; ++dealt_) {
    if (tickets[dealt_].problem != tickets[first].problem) break;
    hand.push_back({reader_.at(tickets[dealt_].position), tickets[dealt_].attempt});
  }
}

void Dealer::share_with(size_t worker) {
  std::deque<Deal>* fullest = &hands_[worker];
  for (size_t other = 0; other < hands_.size(); ++other) {
    if (models_[other] == models_[worker] && hands_[other].size() > fullest->size()) fullest = &hands_[other];
  }
  if (fullest->size() < fewest_to_share) return;
  for (size_t left = fullest->size() / 2; left > 0; --left) {
    hands_[worker].push_front(std::move(fullest->back()));
    fullest->pop_back();
  }
}

}  // namespace warpsweep
