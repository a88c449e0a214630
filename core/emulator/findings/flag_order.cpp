#include "emulator/findings/flag_order.hpp"

#include <algorithm>

namespace warpsweep::emulator {
namespace {

constexpr uint64_t flag_bytes = 4;
constexpr size_t most_publications = 1 << 21;

}  // namespace

void FlagOrder::begin_cluster(uint64_t number) {
  number_ = number;
  is_used_ = has_read_flag_ = false;
  warps_.clear();
}

void FlagOrder::read(unsigned warp, uintptr_t address, uint64_t bytes) {
  has_read_flag_ = true;
  for (uintptr_t word = address / flag_bytes; word * flag_bytes < address + bytes && !flags_->by_word.empty(); ++word) {
    const auto flag = flags_->by_word.find(word);
    if (flag == flags_->by_word.end()) continue;
    is_used_ = true;
    warps_.resize(order_->warps());
    // A loop that waits reads the same flags again and again.
    std::vector<Read>& reads = warps_[warp].reads;
    const auto recent = reads.end() - std::min<std::ptrdiff_t>(std::ssize(reads), std::ptrdiff_t{2} * warp_size);
    if (std::ranges::find(recent, reads.end(), flag->second, &Read::publication) == reads.end())
      reads.push_back({order_->now(warp), flag->second});
  }
}

FlagOrder::WarpState& FlagOrder::caught_up(unsigned warp) {
  warps_.resize(order_->warps());
  WarpState& own = warps_[warp];
  own.heard.resize(warps_.size());
  for (unsigned other = 0; other < warps_.size(); ++other) {
    const std::vector<Read>& reads = warps_[other].reads;
    for (size_t& next = own.heard[other]; next < reads.size() && order_->orders_warps(reads[next].time, other, warp);
         ++next) {
      own.unpublished.push_back(reads[next].publication);
      own.unexplored.push_front(reads[next].publication);
    }
  }
  return own;
}

const Publication* FlagOrder::publication_of(unsigned warp) {
  WarpState& own = caught_up(warp);
  std::vector<uint64_t> fenced_until(warps_.size());
  for (unsigned other = 0; other < warps_.size(); ++other)
    fenced_until[other] = order_->fenced_until(ClusterOrder::Fenced::for_device, other, warp);
  if (own.published != nullptr && own.unpublished.empty() && own.published->fenced_until == fenced_until)
    return own.published;
  if (own.published != nullptr) own.unpublished.push_back(own.published);
  return own.published = &flags_->publications.emplace_back(
             Publication{number_, std::move(fenced_until), std::exchange(own.unpublished, {})});
}

// A flag keeps what earlier writers published, as a counter that many blocks add to must.
void FlagOrder::write(unsigned warp, uintptr_t address, uint64_t bytes) {
  if (!is_used_) return;
  if (flags_->publications.size() > most_publications) flags_->has_overflowed = true;
  if (flags_->has_overflowed) return;
  const Publication* own = publication_of(warp);
  for (uintptr_t word = address / flag_bytes; word * flag_bytes < address + bytes; ++word) {
    const Publication*& flag = flags_->by_word[word];
    if (flag == own || (flag != nullptr && flag->fenced_until.empty() && flag->includes.front() == own)) continue;
    flag = flag == nullptr ? own : &flags_->publications.emplace_back(Publication{.includes = {own, flag}});
  }
}

bool FlagOrder::knows(unsigned warp, uint64_t cluster, unsigned earlier_warp, uint64_t time) {
  const auto is_known = [&] {
    if (warps_.empty()) return false;
    const auto found = warps_[warp].known.find(cluster);
    return found != warps_[warp].known.end() && time < found->second[earlier_warp];
  };
  if (is_known() || flags_->has_overflowed) return true;
  for (WarpState& own = caught_up(warp); !own.unexplored.empty();) {
    const Publication* next = own.unexplored.front();
    own.unexplored.pop_front();
    if (!own.explored.insert(next).second) continue;
    own.unexplored.insert(own.unexplored.end(), next->includes.begin(), next->includes.end());
    if (next->fenced_until.empty()) continue;
    std::vector<uint64_t>& known = own.known.try_emplace(next->cluster, next->fenced_until).first->second;
    std::ranges::transform(known, next->fenced_until, known.begin(), [](auto a, auto b) { return std::max(a, b); });
    if (next->cluster == cluster && is_known()) return true;
  }
  return false;
}

}  // namespace warpsweep::emulator
