#include "capture/buffers.hpp"

#include "capture/answers.hpp"
#include "described/variables.hpp"

namespace warpsweep::capture {
namespace {

using BufferRole = CapturedBuffer::Role;

// What a launch does with a piece whose first contents do not matter.
struct Writing {
  Range written;
  bool is_scattered = false;
};

// Whether each byte is the answer, or is still the fill where the answer is the first contents.
bool is_answer_or_unwritten(const Replay& replay, const Fill& fill, const Range& range) {
  const std::string word = word_argument(fill.word);
  bool holds = true;
  for_each_part(range, 1, [&](const Range& part) {
    if (!holds) return;
    const std::string result = replay.read(replay.result(part));
    const std::string expected = replay.read(replay.expected(part)), start = replay.read(replay.start(part));
    for (size_t i = 0; holds && i < result.size(); ++i)
      holds = result[i] == expected[i] ||
              (expected[i] == start[i] && result[i] == word[(part.begin - fill.range.begin + i) % word.size()]);
  });
  return holds;
}

// Empty if the launch reads the piece. Otherwise the last launch has been made on poison.
std::optional<Writing> writing_of(Replay& replay, const Range& range, const Range& changed, uint64_t element_bytes) {
  Writing writing{changed};
  for (const uint64_t word : probing_words) {
    const Fill fill{range, word};
    if (replay.launch(fill) != LaunchEnd::ran || !has_answer_outside(replay, range)) return {};
    writing.written = writing.written.with(replay.difference(fill)).in_whole(element_bytes, range);
    if (has_answer_in(replay, writing.written)) continue;
    if (!is_answer_or_unwritten(replay, fill, writing.written)) return {};
    writing.is_scattered = true;
  }
  return writing;
}

class BufferMaker {
 public:
  BufferMaker(Replay& replay, const Piece& piece) : replay_(&replay), piece_(&piece) {
    for (const Stretch& stretch : piece.extent->stretches) {
      if (stretch.range.within(piece.range).empty()) continue;
      if (stretch.is_pointed_to) pointed_to_.push_back(&stretch);
      changed_ = changed_.with(stretch.changed);
      buffer_.has_pointers |= !stretch.pointers.within(piece.range).empty();
      if (stretch.noise && (!buffer_.noise || stretch.noise->is_worse_than(*buffer_.noise)))
        buffer_.noise = stretch.noise;
      if (stretch.members) element_bytes_ = stretch.members->bytes();
      if (buffer_.name.empty()) buffer_.name = stretch.name;
    }
  }

  // Empty for a variable that the launch does not need.
  std::optional<CapturedBuffer> make() {
    constexpr uint64_t most_unneeded_bytes = 1 << 20;
    const Extent& extent = *piece_->extent;
    buffer_.own = piece_->range;
    buffer_.range = piece_->padded();
    buffer_.role = changed_.empty() ? BufferRole::input : BufferRole::inout;
    const std::optional<Writing> writing =
        may_be_output() ? writing_of(*replay_, piece_->range, changed_, element_bytes_) : std::nullopt;
    if (extent.variable) {
      const bool is_unused = writing && writing->written.empty() && extent.range.bytes() > most_unneeded_bytes;
      if (changed_.empty() && !is_argument() && (extent.is_as_loaded || is_unused)) return {};
      buffer_.symbol = demangled(extent.variable->name);
    }
    const bool is_output = writing && !writing->written.empty();
    choose_members(is_output ? writing->written : changed_);
    if (is_output) make_output(*writing);
    return std::move(buffer_);
  }

 private:
  [[nodiscard]] bool is_argument() const { return std::ranges::any_of(pointed_to_, &Stretch::is_argument); }

  [[nodiscard]] bool may_be_output() const {
    const Extent& extent = *piece_->extent;
    if (buffer_.has_pointers || (extent.variable && extent.variable->is_constant)) return false;
    return !changed_.empty() ||
           !((extent.is_as_loaded && !is_argument()) || std::ranges::all_of(pointed_to_, &Stretch::is_const));
  }

  // Arrays of several types in one buffer, or elements that do not fit the buffer, are compared bit for bit.
  void choose_members(const Range& written) {
    std::optional<Members> members;
    bool fits = !pointed_to_.empty();
    uint64_t offsets = 0;  // The bits of every pointer's offset.
    for (const Stretch* stretch : pointed_to_) {
      Range used = stretch->range.within(piece_->range);
      if (const uint64_t end = written.end + (used.begin - written.end) % sizeof(uint64_t);
          end > used.begin && !written.empty())
        used.end = std::min(used.end, end);
      const Members own = stretch->members ? *stretch->members : members_of(*replay_, *stretch, used);
      fits &=
          members.value_or(own).types == own.types && (stretch->range.begin - buffer_.range.begin) % own.bytes() == 0;
      members = own;
      offsets |= (stretch->range.begin - buffer_.range.begin) | stretch->distances;
    }
    fits = fits && (members->types.size() > 1 || offsets % members->bytes() == 0);
    if (fits && piece_->extent->is_block) round_end(members->bytes());
    fits = fits && buffer_.range.bytes() % members->bytes() == 0;
    buffer_.members =
        fits ? *members : Members{{find_element_type((buffer_.range.bytes() | offsets) % 4 == 0 ? "i32" : "u8")}, true};
  }

  // A cut may fall within an element, or within the garbage that follows the last one.
  void round_end(uint64_t element_bytes) {
    const uint64_t over = buffer_.range.bytes() % element_bytes;
    if (over == 0 || buffer_.range.end + element_bytes - over > piece_->extent->range.end) return;
    buffer_.range.end += element_bytes - over;
  }

  void make_output(const Writing& writing) {
    Range& range = buffer_.range;
    buffer_.role = BufferRole::output;
    buffer_.written = writing.written.in_whole(buffer_.members.bytes(), range);
    if (piece_->extent->is_block && pointed_to_.size() == 1 && buffer_.written.end > pointed_to_.front()->range.begin) {
      range.end =
          std::max(buffer_.written.end,
                   Range{range.begin, pointed_to_.front()->least_end}.in_whole(buffer_.members.bytes(), range).end);
      buffer_.own.end = std::min(buffer_.own.end, range.end);
    }
    if (!writing.is_scattered) return;
    buffer_.scattered = replay_->device().allocate(MemoryKind::device, range.bytes());
    const Region all{buffer_.scattered.get(), range.bytes()};
    replay_->device().fill(all, static_cast<uint8_t>(poison_word));
    replay_->device().copy(all.part(buffer_.own.begin - range.begin, buffer_.own.bytes()),
                           replay_->result(buffer_.own).data);
  }

  Replay* replay_;
  const Piece* piece_;
  std::vector<const Stretch*> pointed_to_;
  Range changed_;
  uint64_t element_bytes_ = 1;  // As far as the first replays show.
  CapturedBuffer buffer_{};
};

}  // namespace

std::vector<CapturedBuffer> buffers_of(Replay& replay) {
  std::vector<CapturedBuffer> buffers;
  for (const Piece& piece : replay.pieces()) {
    if (std::optional<CapturedBuffer> buffer = BufferMaker(replay, piece).make()) buffers.push_back(std::move(*buffer));
  }
  return buffers;
}

}  // namespace warpsweep::capture
