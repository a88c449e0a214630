#include "capture/trimming.hpp"

#include <cmath>

#include "capture/answers.hpp"
#include "model/text.hpp"

namespace warpsweep::capture {
namespace {

constexpr uint64_t allocator_step = 512;  // PyTorch's and CuPy's allocators round sizes up to this.

// Finds how many bytes of a stretch the launch needs, counted from the end at which its pointer lies.
class NeedFinder {
 public:
  NeedFinder(Replay& replay, const Stretch& stretch)
      : replay_(&replay), stretch_(&stretch), all_(stretch.range.bytes()) {}

  uint64_t find(bool may_be_part) {
    const Range& range = stretch_->range;
    const Range sure = stretch_->changed.with({range.begin, stretch_->least_end});
    uint64_t needed = sure.empty() ? 0 : stretch_->is_pointed_to ? sure.end - range.begin : range.end - sure.begin;
    if (!may_be_part && needed > 0) return all_;
    for (const uint64_t word : probing_words) {
      if (!suffices(needed, word)) needed = may_be_part ? search(needed, word) : all_;
    }
    return has_trapped_ ? all_ : needed;
  }

 private:
  bool suffices(uint64_t bytes, uint64_t word) {
    if (bytes >= all_ || has_trapped_) return true;
    const auto [begin, end] = stretch_->range;
    const Fill fill{stretch_->is_pointed_to ? Range{begin + bytes, end} : Range{begin, end - bytes}, word};
    has_trapped_ = replay_->launch(fill) != LaunchEnd::ran;
    return has_trapped_ || (has_answer_outside(*replay_, fill.range) && replay_->difference(fill).empty());
  }

  // An array that nearly fills its block may be the whole block, and an edited kernel may read all of it.
  uint64_t search(uint64_t too_few, uint64_t word) {
    uint64_t enough = (all_ - all_ / 8) / allocator_step * allocator_step;
    if (enough <= too_few || !suffices(enough, word)) return all_;
    constexpr double slow_seconds = 0.02;
    while (replay_->launch_seconds() < slow_seconds || enough - too_few > enough / 8) {
      const double middle =
          std::sqrt(static_cast<double>(std::max(too_few, allocator_step / 2)) * static_cast<double>(enough));
      const uint64_t bytes =
          std::max(static_cast<uint64_t>(middle) / allocator_step, too_few / allocator_step + 1) * allocator_step;
      if (bytes >= enough) break;
      (suffices(bytes, word) ? enough : too_few) = bytes;
    }
    // Noise hides the last few terms of a long sum.
    return is_noisy() ? std::min(all_, enough + (enough / 8 / allocator_step + 1) * allocator_step) : enough;
  }

  [[nodiscard]] bool is_noisy() const {
    return std::ranges::any_of(replay_->extents(), [](const Extent& extent) {
      return std::ranges::any_of(extent.stretches, [](const Stretch& one) { return one.noise.has_value(); });
    });
  }

  Replay* replay_;
  const Stretch* stretch_;
  uint64_t all_;
  bool has_trapped_ = false;
};

// Memory to leave out. An empty range only parts two pieces. `warier` leaves out less, in case the launch needs more
// than its results show.
struct Cut {
  Range range;
  std::optional<Range> warier{};
};

std::optional<Cut> cut_for(Replay& replay, const Extent& extent, const Stretch& stretch) {
  constexpr uint64_t least_kept = 4 << 10, margin = 2 << 20;
  const auto [begin, end] = stretch.range;
  if (extent.variable) return {};
  // A small allocation is only parted at its pointers, or else left out whole.
  if (!extent.is_block && (stretch.is_argument || extent.stretches.size() > 1 || !stretch.pointers.empty()))
    return stretch.is_pointed_to && end < extent.range.end ? std::optional(Cut{{end, end}}) : std::nullopt;
  uint64_t needed = NeedFinder(replay, stretch).find(extent.is_block);
  if (needed == 0 && stretch.is_argument) needed = std::min(least_kept, end - begin);
  const uint64_t more = std::min(2 * needed + margin, end - begin);
  if (!stretch.is_pointed_to) {
    if (needed > 0 && end - begin < needed + margin) return {};
    return Cut{{begin, end - needed}, more < end - begin ? std::optional(Range{begin, end - more}) : std::nullopt};
  }
  const auto is_cut = [&, &begin = begin](uint64_t kept) { return begin + kept < extent.range.end; };
  if (!is_cut(needed)) return {};
  return Cut{{begin + needed, end},
             more > needed && is_cut(more) ? std::optional(Range{begin + more, end}) : std::nullopt};
}

// `cuts` are in order.
std::vector<Piece> pieces_between(Replay& replay, const std::vector<Range>& cuts) {
  std::vector<Piece> pieces;
  auto cut = cuts.begin();
  for (const Extent& extent : replay.extents()) {
    uint64_t begin = extent.range.begin;
    for (; cut != cuts.end() && cut->begin < extent.range.end; begin = cut++->end) {
      if (cut->begin > begin) pieces.push_back({{begin, cut->begin}, &extent});
    }
    if (begin < extent.range.end) pieces.push_back({{begin, extent.range.end}, &extent});
  }
  return pieces;
}

bool can_cut(Replay& replay, const std::vector<Range>& cuts) {
  return std::ranges::all_of(std::array{Fence::end, Fence::start}, [&](Fence fence) {
    replay.lay_out(pieces_between(replay, cuts), fence);
    return replay.launch() == LaunchEnd::ran && has_answer_outside(replay, {});
  });
}

}  // namespace

void trim(Replay& replay) {
  std::vector<Cut> cuts;
  for (const Extent& extent : replay.extents()) {
    for (const Stretch& stretch : extent.stretches) {
      if (const std::optional<Cut> cut = cut_for(replay, extent, stretch)) cuts.push_back(*cut);
    }
  }
  std::vector<Range> made = transformed(cuts, &Cut::range);
  if (!made.empty() && !can_cut(replay, made)) {
    made.clear();
    for (const auto& [range, warier] : cuts) {
      made.push_back(range);
      if (can_cut(replay, made)) continue;
      made.back() = warier.value_or(range);
      if (!warier || !can_cut(replay, made)) made.pop_back();
    }
  }
  replay.lay_out(pieces_between(replay, made), Fence::none);
}

}  // namespace warpsweep::capture
