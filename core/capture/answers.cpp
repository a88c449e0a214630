#include "capture/answers.hpp"

#include "capture/guessing.hpp"

namespace warpsweep::capture {
namespace {

// Empty if the runner cannot lay out such an element.
std::vector<const ElementType*> declared_members(const Type& type) {
  constexpr size_t most_members = 64;
  std::vector<const ElementType*> members;
  std::vector<uint64_t> offsets;
  for (const Field& field : type.fields) {
    if (members.emplace_back(field.is_pointer ? find_element_type("u64") : field.number) == nullptr) return {};
    offsets.push_back(field.offset);
  }
  if (members.empty()) return {};
  const StructLayout layout = layout_of(members);
  const bool is_laid_out = layout.offsets == offsets && layout.bytes == type.bytes && members.size() <= most_members;
  if (std::ranges::count(members, members.front()) == std::ssize(members)) return {members.front()};
  return is_laid_out ? members : std::vector<const ElementType*>{};
}

std::string sample_of(const Replay& replay, const Range& range) {
  constexpr uint64_t places = 32, bytes_at_each = 1024;
  if (range.bytes() <= places * bytes_at_each) return replay.read(replay.answer(range));
  std::string sample;
  for (uint64_t i = 0; i < places; ++i) {
    const uint64_t begin = range.begin + range.bytes() / places / sizeof(uint64_t) * sizeof(uint64_t) * i;
    sample += replay.read(replay.answer({begin, begin + bytes_at_each}));
  }
  return sample;
}

// `differing` is where the last launch's result is not the answer, within the piece's range `whole`.
Spread spread_in(const Replay& replay, const Stretch& stretch, const Range& differing, const Range& whole) {
  Spread spread(*stretch.members);
  const uint64_t element_bytes = stretch.members->bytes();
  for_each_part(differing.in_whole(element_bytes, stretch.range).within(whole), element_bytes, [&](const Range& part) {
    spread.add(replay.read(replay.expected(part)), replay.read(replay.result(part)));
  });
  return spread;
}

void note_change(const Replay& replay, Stretch& stretch) {
  stretch.changed = replay.difference(stretch.range, replay.start(stretch.range));
  if (stretch.changed.empty() || stretch.mapped_type != nullptr ||
      (stretch.type != nullptr && !stretch.type->may_hold_pointers()))
    return;
  stretch.pointers =
      stretch.pointers.with(replay.pointers_in_result(stretch.changed.in_whole(sizeof(uint64_t), stretch.range)));
}

void note_noise(const Replay& replay, Stretch& stretch) {
  const Range differing = replay.difference(stretch.range, replay.expected(stretch.range));
  stretch.changed = stretch.changed.with(differing);
  if (stretch.changed.empty()) return;
  if (!stretch.members)
    stretch.members = members_of(replay, stretch, stretch.changed.in_whole(sizeof(uint64_t), stretch.range));
  if (differing.empty()) return;
  const Spread spread = spread_in(replay, stretch, differing, stretch.range);
  if (!stretch.noise || spread.is_worse_than(*stretch.noise)) stretch.noise = spread;
}

bool has_answer_in(const Replay& replay, const Stretch& stretch, const Range& range, Likeness likeness) {
  if (!replay.device().compare({{replay.result(range), replay.expected(range).data}}).front().first) return true;
  if (!stretch.members || (!stretch.noise && likeness == Likeness::within_noise)) return false;
  const Spread spread = spread_in(replay, stretch, replay.difference(range, replay.expected(range)), range);
  return (stretch.noise && spread.is_within(*stretch.noise)) ||
         (likeness == Likeness::within_rounding && spread.kind() <= Spread::Kind::rounding);
}

}  // namespace

Members members_of(const Replay& replay, const Stretch& stretch, const Range& used) {
  if (stretch.mapped_type != nullptr) return {{stretch.mapped_type}};
  if (stretch.type != nullptr) {
    if (std::vector<const ElementType*> members = declared_members(*stretch.type); !members.empty()) return {members};
  }
  if (!stretch.pointers.within(used).empty()) return {{find_element_type("u64")}, true};
  return {{&guess_type(sample_of(replay, used), used.bytes(), replay.paused().symbol)}, true};
}

bool learn_answers(Replay& replay) {
  if (replay.launch() != LaunchEnd::ran) return false;
  for (Extent& extent : replay.extents()) {
    for (Stretch& stretch : extent.stretches) note_change(replay, stretch);
    if (std::ranges::any_of(extent.stretches, [](const Stretch& one) { return !one.changed.empty(); }))
      replay.keep_answer(extent);
  }
  replay.lay_out(replay.pieces(), Fence::none);
  constexpr double slow_seconds = 0.02;
  for (int left = replay.launch_seconds() < slow_seconds ? 6 : 2; left > 0; --left) {
    if (replay.launch() != LaunchEnd::ran) return false;
    for (Extent& extent : replay.extents()) {
      for (Stretch& stretch : extent.stretches) note_noise(replay, stretch);
    }
  }
  return true;
}

bool has_answer_in(Replay& replay, const Range& range, Likeness likeness) {
  return std::ranges::all_of(replay.pieces(), [&](const Piece& piece) {
    return std::ranges::all_of(piece.extent->stretches, [&](const Stretch& stretch) {
      const Range part = stretch.range.within(piece.range).within(range);
      return part.empty() || has_answer_in(replay, stretch, part, likeness);
    });
  });
}

bool has_answer_outside(Replay& replay, const Range& range, Likeness likeness) {
  return has_answer_in(replay, {0, range.begin}, likeness) && has_answer_in(replay, {range.end, UINT64_MAX}, likeness);
}

}  // namespace warpsweep::capture
