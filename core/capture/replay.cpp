#include "capture/replay.hpp"

#include <fmt/format.h>

#include <cstring>

#include "model/text.hpp"
#include "system/host.hpp"

namespace warpsweep::capture {
namespace {

constexpr uint64_t replay_word_bytes = sizeof(uint64_t);

uint64_t address_of(const std::byte* data) { return reinterpret_cast<uintptr_t>(data); }

Region part_of(std::byte* data, const Range& whole, const Range& part) {
  return {data + (part.begin - whole.begin), part.bytes()};
}

// The part of the range from the first byte that differs to the last.
Range hull(const Range& range, const std::function<bool(const Range&)>& differs) {
  if (range.empty() || !differs(range)) return {};
  // Returns the most bytes at one end that do not differ.
  const auto margin = [&](const auto& part_with) {
    uint64_t same = 0, different = range.bytes();
    for (uint64_t step = 1; different - same > 1; step = std::min(64 * step, range.bytes())) {
      const uint64_t middle = same + std::min(step, (different - same) / 2);
      (differs(part_with(same, middle)) ? different : same) = middle;
    }
    return same;
  };
  return {range.begin + margin([&](uint64_t from, uint64_t to) {
            return Range{range.begin + from, range.begin + to};
          }),
          range.end - margin([&](uint64_t from, uint64_t to) {
            return Range{range.end - to, range.end - from};
          })};
}

}  // namespace

Replay::Replay(Device& device, const PausedLaunch& paused, std::vector<ArgumentWord> words, LoadedKernel& kernel,
               std::vector<Extent> extents, PausedProgram& program, Risk risk)
    : device_(&device),
      paused_(&paused),
      words_(std::move(words)),
      kernel_(&kernel),
      risk_(std::move(risk)),
      extents_(std::move(extents)) {
  std::vector<Piece> whole;
  for (const Extent& extent : extents_) {
    std::byte* data =
        copies_.emplace_back(Copies{device.allocate(MemoryKind::device, extent.range.bytes())}).first.get();
    for_each_part(extent.range, 1, [&](const Range& part) {
      device.generate(part_of(data, extent.range, part), 1, generator_of(program.read(part), 1));
    });
    whole.push_back({extent.range, &extent});
  }
  lay_out(whole, Fence::none);
}

size_t Replay::piece_at(uint64_t address) const {
  return static_cast<size_t>(
      std::ranges::upper_bound(pieces_, address, {}, [](const Piece& one) { return one.range.end; }) - pieces_.begin());
}

size_t Replay::extent_at(uint64_t address) const {
  return static_cast<size_t>(
      std::ranges::upper_bound(extents_, address, {}, [](const Extent& one) { return one.range.end; }) -
      extents_.begin());
}

Region Replay::first(const Range& range) const {
  const size_t i = extent_at(range.begin);
  return part_of(copies_.at(i).first.get(), extents_[i].range, range);
}

Region Replay::answer(const Range& range) const {
  const size_t i = extent_at(range.begin);
  return copies_.at(i).answer ? part_of(copies_[i].answer.get(), extents_[i].range, range) : first(range);
}

Region Replay::result(const Range& range) const {
  const size_t i = piece_at(range.begin);
  return part_of(placed_.at(i).data, pieces_[i].padded(), range);
}

Region Replay::start(const Range& range) const {
  const size_t i = piece_at(range.begin);
  return placed_.at(i).start ? part_of(placed_[i].start.get(), pieces_[i].range, range) : first(range);
}

Region Replay::expected(const Range& range) const {
  const size_t i = piece_at(range.begin);
  return placed_.at(i).expected ? part_of(placed_[i].expected.get(), pieces_[i].range, range) : answer(range);
}

// An unfenced piece has some room on each side, since the program may get away with reading a little too far. A fenced
// one lies as an audit would lay it.
Replay::Placed Replay::place(const Piece& piece, Fence fence) const {
  constexpr uint64_t room = 64 << 10;
  const uint64_t bytes = piece.padded().bytes();
  if (piece.extent->variable) return {{}, kernel_->variable(piece.extent->variable->name).value().data};
  if (Tracer* tracer = device_->tracer()) {
    Allocation memory = device_->allocate(MemoryKind::device, bytes + 2 * room);
    std::byte* data = memory.get() + room;
    tracer->expose({data, bytes}, "the program's memory", 1, BufferUse::writable);
    return {std::move(memory), data};
  }
  const bool is_fenced = fence != Fence::none && piece.range != piece.extent->range;
  FencedMemory pages = device_->allocate_fenced(is_fenced ? bytes : bytes + 2 * room);
  device_->fill({pages.memory.get(), pages.bytes}, is_fenced ? 0xff : 0);
  std::byte* data = pages.memory.get() + (is_fenced ? pages.offset_against(fence, bytes) : room);
  return {std::move(pages.memory), data};
}

// `from` holds the range.
Allocation Replay::moved_copy(const Region& from, const Range& range, const Extent& extent,
                              const AddressMap& map) const {
  Allocation copy = device_->allocate(MemoryKind::device, from.size);
  device_->copy({copy.get(), from.size}, from.data);
  for (const Stretch& stretch : extent.stretches) {
    for_each_part(stretch.pointers.within(range), replay_word_bytes, [&](const Range& part) {
      const Region region = part_of(copy.get(), range, part);
      std::string bytes = read(region);
      map.move_words(std::as_writable_bytes(std::span(bytes)), part.begin);
      device_->generate(region, 1, generator_of(bytes, 1));
    });
  }
  return copy;
}

void Replay::lay_out(std::vector<Piece> pieces, Fence fence) {
  if (std::exchange(fence_, fence) != fence || !std::ranges::equal(pieces, pieces_, {}, &Piece::range, &Piece::range)) {
    placed_.clear();
    for (const Piece& piece : pieces) placed_.push_back(place(piece, fence));
  }
  pieces_ = std::move(pieces);
  to_replay_ = to_program_ = {};
  layout_key_ = std::to_string(static_cast<int>(fence));
  for (const Piece& piece : pieces_) {
    const uint64_t address = address_of(result(piece.range).data);
    to_replay_.add(piece.range.begin, piece.range.bytes(), address);
    to_program_.add(address, piece.range.bytes(), piece.range.begin);
    layout_key_ += fmt::format(" {}-{}", piece.range.begin, piece.range.end);
  }
  for (size_t i = 0; i < pieces_.size(); ++i) {
    const auto& [range, extent] = pieces_[i];
    const auto holds_pointers = [&range = range](const Stretch& one) { return !one.pointers.within(range).empty(); };
    if (std::ranges::none_of(extent->stretches, holds_pointers)) continue;
    placed_[i].start = moved_copy(first(range), range, *extent, to_replay_);
    placed_[i].expected = moved_copy(answer(range), range, *extent, to_replay_);
    layout_key_ += fmt::format(" p{}", i);
  }
  set_arguments();
}

void Replay::set_arguments() {
  launch_ = paused_->launch;
  for (const ArgumentWord& word : words_) {
    const uint64_t moved = to_replay_.moved(word.inside()) + (word.value - word.inside());
    launch_.arguments[word.argument].replace(word.offset, sizeof moved, word_argument(moved));
    if (word.end_of != 0) layout_key_ += fmt::format(" e{}", word.value);
  }
  for (auto [argument, offset, map] : paused_->maps) {
    map.address = to_replay_.moved(map.address);
    const std::string encoded = device_->encode(map);
    launch_.arguments[argument].replace(offset, encoded.size(), encoded);
  }
}

// `part` is of the fill's range, and has up to PausedProgram::most_bytes. Words start where the range does.
Region Replay::pattern(const Fill& fill, const Range& part) const {
  constexpr uint64_t bytes = PausedProgram::most_bytes + replay_word_bytes;
  Allocation& words = patterns_[fill.word];
  if (!words) {
    words = device_->allocate(MemoryKind::device, bytes);
    device_->generate({words.get(), bytes}, replay_word_bytes, [&](uint64_t /*first*/, uint64_t count, void* out) {
      std::fill_n(static_cast<uint64_t*>(out), count, fill.word);
    });
  }
  return {words.get() + (part.begin - fill.range.begin) % replay_word_bytes, part.bytes()};
}

LaunchEnd Replay::launch(const Fill& fill, std::optional<Dim3> block) {
  KernelLaunch launch = launch_;
  launch.block = block.value_or(launch.block);
  const std::string key = fmt::format("{} {}-{} {} {}", hash_of(layout_key_), fill.range.begin, fill.range.end,
                                      fill.word, to_text(launch.block));
  for (size_t i = 0; i < pieces_.size(); ++i) {
    const Range& range = pieces_[i].range;
    const Range padding{pieces_[i].padded().begin, range.begin};
    if (!padding.empty()) device_->copy({placed_[i].data, padding.bytes()}, first(padding).data);
    device_->copy(result(range), start(range).data);
  }
  for_each_part(fill.range, 1, [&](const Range& part) { device_->copy(result(part), pattern(fill, part).data); });
  device_->wait();
  const Stopwatch launching;
  const LaunchEnd end = risk_(key, [&] {
    kernel_->require_groups_fit(launch, kernel_->facts(launch).blocks_per_sm);
    kernel_->queue(launch, device_->main_stream());
  });
  if (end == LaunchEnd::ran) launch_seconds_ = std::min(launch_seconds_, launching.seconds());
  return end;
}

void Replay::keep_answer(const Extent& extent) {
  copies_[extent_at(extent.range.begin)].answer = moved_copy(result(extent.range), extent.range, extent, to_program_);
}

// A few of a million numbers may look like pointers.
Range Replay::pointers_in_result(const Range& range) const {
  constexpr uint64_t sparsest = 64 << 10;
  Range found;
  uint64_t count = 0;
  for_each_part({range.begin / replay_word_bytes * replay_word_bytes, range.end}, replay_word_bytes,
                [&](const Range& part) {
                  const std::string bytes = read(result(part.within(pieces_[piece_at(range.begin)].range)));
                  for (uint64_t at = 0, word = 0; at + sizeof word <= bytes.size(); at += sizeof word) {
                    std::memcpy(&word, &bytes[at], sizeof word);
                    if (to_program_.moved(word) == word) continue;
                    found = found.with({part.begin + at, part.begin + at + sizeof word});
                    ++count;
                  }
                });
  return count * sparsest >= range.bytes() ? found : Range{};
}

Range Replay::difference(const Range& range, const Region& other) const {
  return hull(range, [&](const Range& part) {
    return device_->compare({{result(part), part_of(other.data, range, part).data}}).front().first.has_value();
  });
}

Range Replay::difference(const Fill& fill) const {
  return hull(fill.range, [&](const Range& range) {
    bool differs = false;
    for_each_part(range, 1, [&](const Range& part) {
      differs = differs || device_->compare({{result(part), pattern(fill, part).data}}).front().first;
    });
    return differs;
  });
}

}  // namespace warpsweep::capture
