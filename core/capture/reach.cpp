#include "capture/reach.hpp"

#include <cstring>
#include <set>

#include "build/scan.hpp"
#include "described/variables.hpp"
#include "model/text.hpp"

namespace warpsweep::capture {
namespace {

constexpr uint64_t word_bytes = sizeof(uint64_t);

// One allocation or variable, and what has been found to point into it.
struct Holding {
  Extent extent;
  std::map<uint64_t, Stretch> targets{};  // By address. Their ranges are not set.
  Range all_targets{};
  bool has_many_targets = false;  // Then it is one array of linked things, and `targets` has only a few.
  std::set<uint64_t> parts{};     // Those that are taken, numbered in steps of PausedProgram::most_bytes.
  std::vector<Range> pointers{};  // Runs of held pointers.

  [[nodiscard]] Range part(uint64_t number) const {
    const uint64_t begin = extent.range.begin + number * PausedProgram::most_bytes;
    return Range{begin, begin + PausedProgram::most_bytes}.within(extent.range);
  }
};

// Pointers of different types leave the type open.
void merge_target(Stretch& into, const Stretch& other, uint64_t distance) {
  const auto same = [&](const Type& one, const Type& another) {
    return &one == &another || std::ranges::equal(one.fields, another.fields, {}, &Field::number, &Field::number);
  };
  if (into.type != nullptr && other.type != nullptr &&
      (!same(*into.type, *other.type) || distance % into.type->bytes != 0)) {
    into.type = nullptr;
  } else if (into.type == nullptr && distance == 0) {
    into.type = other.type;
  }
  if (into.name.empty() || (into.is_const && !other.is_const && !other.name.empty())) into.name = other.name;
  into.distances |= distance;
  into.is_const &= other.is_const;
  into.is_argument |= other.is_argument;
  if (into.mapped_type == nullptr) into.mapped_type = other.mapped_type;
  into.least_end = std::max(into.least_end, other.least_end);
}

Stretch target_of(const Field& field, const std::string& name) {
  return {.is_pointed_to = true,
          .is_const = field.is_pointer && field.points_to_const,
          .name = name,
          .type = field.pointed_to};
}

Stretch target_of(const TensorMap& map, const std::string& name) {
  const std::string_view type = tensor_map_types.at(map.type);
  uint64_t bytes = map.sizes.front() * tensor_map_type_bytes.at(map.type);
  for (size_t side = 1; side < map.sizes.size(); ++side) bytes += (map.sizes[side] - 1) * map.strides[side - 1];
  // Integer types are how maps move bytes of any type.
  const ElementType* real = find_element_type(type.find("f32") != type.npos ? "f32" : type);
  return {.is_pointed_to = true,
          .is_argument = true,
          .name = name.empty() ? "" : name + "_data",
          .mapped_type = real->is_real() ? real : nullptr,
          .least_end = map.address + bytes};
}

class Reacher {
 public:
  Reacher(const PausedLaunch& paused, const std::vector<Extent>& variables, PausedProgram& program,
          const Reading& reading)
      : program_(&program), reading_(reading) {
    for (const Extent& variable : variables) holdings_[variable.range.begin] = {variable};
    for (const auto& [range, place] : paused.allocations) {
      if (place == ProgramAllocation::Place::device) holdings_[range.begin] = {{range}};
    }
    if (!holdings_.empty()) all_ = {holdings_.begin()->first, holdings_.rbegin()->second.extent.range.end + 1};
  }

  void add(uint64_t address, const Stretch& target) {
    constexpr size_t most_targets = 16;
    Holding* holding = holding_at(address);
    if (holding == nullptr) return;
    const Range& whole = holding->extent.range;
    const bool is_large = whole.bytes() > 2 * reading_.reach;
    const Range taken =
        is_large ? Range{address - std::min(address, reading_.reach / 8), address + reading_.reach}.within(whole)
                 : whole;
    const auto part_at = [&](uint64_t at) { return (at - whole.begin) / PausedProgram::most_bytes; };
    for (uint64_t part = part_at(taken.begin);
         (is_large || holding->parts.size() <= part) && part <= part_at(taken.end - 1); ++part) {
      if (holding->parts.insert(part).second) unread_.emplace_back(holding, part);
    }
    if (address == whole.end) return;
    holding->all_targets = holding->all_targets.with({address, address + 1});
    if (const auto known = holding->targets.find(address); known != holding->targets.end())
      return merge_target(known->second, target, 0);
    holding->has_many_targets |= !target.is_argument && holding->targets.size() >= most_targets;
    if (target.is_argument || !holding->has_many_targets) holding->targets[address] = target;
  }

  void follow_held_pointers() {
    for (; reading_.follows_held_pointers && !unread_.empty(); unread_.pop_front()) {
      const auto [holding, part] = unread_.front();
      const auto is_plain = [](const auto& one) {
        return one.second.mapped_type != nullptr ||
               (one.second.type != nullptr && !one.second.type->may_hold_pointers());
      };
      if (holding->targets.empty() || !std::ranges::all_of(holding->targets, is_plain))
        follow_pointers_in(*holding, holding->part(part));
    }
  }

  [[nodiscard]] std::vector<Extent> extents() const {
    std::vector<Extent> all;
    for (const Holding& holding : joined_holdings()) {
      for (auto part = holding.parts.begin(); part != holding.parts.end();) {
        Range range = holding.part(*part);
        for (++part; part != holding.parts.end() && holding.part(*part).begin == range.end; ++part)
          range.end = holding.part(*part).end;
        all.push_back(extent_of(holding, range));
      }
    }
    return all;
  }

 private:
  Holding* holding_at(uint64_t address) {
    if (!all_.holds(address)) return nullptr;
    Holding& holding = std::prev(holdings_.upper_bound(address))->second;
    return address <= holding.extent.range.end ? &holding : nullptr;
  }

  // Among millions of numbers, a few look like pointers. True pointers lie near each other, or near an array's start.
  void follow_pointers_in(Holding& holding, const Range& range) {
    constexpr uint64_t near = 64 << 10;
    const std::string_view bytes = program_->read(range);
    std::vector<std::pair<uint64_t, uint64_t>> found;
    for (uint64_t at = -range.begin % word_bytes, word = 0; at + word_bytes <= bytes.size(); at += word_bytes) {
      std::memcpy(&word, &bytes[at], word_bytes);
      if (all_.holds(word) && holding_at(word) != nullptr) found.emplace_back(range.begin + at, word);
    }
    for (size_t i = 0; i < found.size(); ++i) {
      const auto [place, word] = found[i];
      const auto next = holding.targets.upper_bound(place);
      const auto* owner = next != holding.targets.begin() ? &*std::prev(next) : nullptr;
      const Type* type = owner != nullptr ? owner->second.type : nullptr;
      const Field* field = type != nullptr ? type->field_at(place - owner->first) : nullptr;
      if (type != nullptr && !holding.has_many_targets && (field == nullptr || !field->may_hold_pointer())) continue;
      const bool is_declared = field != nullptr && field->is_pointer;
      const bool has_neighbour =
          (i > 0 && place - found[i - 1].first < near) || (i + 1 < found.size() && found[i + 1].first - place < near);
      if (!is_declared && !has_neighbour &&
          place - (owner != nullptr ? owner->first : holding.extent.range.begin) >= near)
        continue;
      note_pointer(holding, place);
      add(word, is_declared
                    ? target_of(*field, field->name.empty() ? owner->second.name : join(split(field->name, ".[]"), "_"))
                    : Stretch{.is_pointed_to = true});
    }
  }

  static void note_pointer(Holding& holding, uint64_t place) {
    constexpr uint64_t widest_gap = 4 << 10;
    const bool is_next = !holding.pointers.empty() && place - holding.pointers.back().end < widest_gap &&
                         !holding.targets.contains(place);
    (is_next ? holding.pointers.back() : holding.pointers.emplace_back(Range{place})).end = place + word_bytes;
  }

  // A list of many nodes, each with an allocation of its own, would otherwise be as many buffers.
  [[nodiscard]] std::vector<Holding> joined_holdings() const {
    constexpr uint64_t most_apart = 64, widest_gap = 64 << 10;
    const auto is_taken = [](const auto& one) { return !one.second.parts.empty() && !one.second.extent.variable; };
    const bool are_many = static_cast<uint64_t>(std::ranges::count_if(holdings_, is_taken)) > most_apart;
    const auto is_whole = [](const Holding& one) {
      return !one.extent.variable && one.part(one.parts.size() - 1).end == one.extent.range.end;
    };
    const auto has_argument = [](const Holding& one) {
      return std::ranges::any_of(one.targets, [](const auto& target) { return target.second.is_argument; });
    };
    std::vector<Holding> all;
    for (const auto& [begin, holding] : holdings_) {
      if (holding.parts.empty()) continue;
      Holding* last = !all.empty() && is_whole(all.back()) && is_whole(holding) ? &all.back() : nullptr;
      const uint64_t gap = last != nullptr ? begin - last->extent.range.end : UINT64_MAX;
      if (!are_many || gap >= widest_gap || has_argument(*last) || has_argument(holding)) {
        all.push_back(holding);
        continue;
      }
      last->extent.range.end = holding.extent.range.end;
      while (last->part(last->parts.size()).bytes() > 0) last->parts.insert(last->parts.size());
      last->targets.insert(holding.targets.begin(), holding.targets.end());
      last->all_targets = last->all_targets.with(holding.extent.range);
      last->has_many_targets = true;
      last->pointers.insert(last->pointers.end(), holding.pointers.begin(), holding.pointers.end());
    }
    return all;
  }

  static std::vector<Stretch> stretches_of(const Holding& holding, const Range& range) {
    std::vector<Stretch> all{{.range = range}};
    for (const auto& [address, target] : holding.targets) {
      if (!range.holds(address)) continue;
      // A buffer starts at a multiple of the alignment, and must not reach back to another's pointer.
      Stretch& last = all.back();
      if (last.is_pointed_to && (holding.has_many_targets || holding.extent.variable ||
                                 address / buffer_alignment == last.range.begin / buffer_alignment)) {
        merge_target(last, target, address - last.range.begin);
        continue;
      }
      const uint64_t begin = holding.has_many_targets && target.type == nullptr ? range.begin : address;
      last.range.end = begin;
      all.push_back(target);
      all.back().range = {begin, range.end};
    }
    if (all.front().range.empty()) all.erase(all.begin());
    return all;
  }

  static Extent extent_of(const Holding& holding, const Range& range) {
    constexpr uint64_t page = 2 << 20, large = 16 << 20, middling = 1 << 20;
    Extent extent = holding.extent;
    extent.range = range;
    extent.stretches = stretches_of(holding, range);
    const uint64_t bytes = holding.extent.range.bytes();
    extent.is_block =
        !extent.variable && (bytes % page == 0 || bytes >= (extent.stretches.size() > 1 ? middling : large));
    for (Stretch& stretch : extent.stretches) {
      if (holding.has_many_targets) stretch.least_end = std::max(stretch.least_end, holding.all_targets.end);
      for (const Range& run : holding.pointers) {
        const Range own = run.within(stretch.range);
        if (stretch.pointers.empty() && !own.empty() && own.begin - stretch.range.begin < buffer_alignment)
          stretch.least_end = std::max(stretch.least_end, own.end);
        stretch.pointers = stretch.pointers.with(own);
      }
      stretch.least_end = std::min(stretch.least_end, stretch.range.end);
    }
    return extent;
  }

  PausedProgram* program_;
  Reading reading_;
  std::map<uint64_t, Holding> holdings_;  // By address.
  Range all_;
  std::deque<std::pair<Holding*, uint64_t>> unread_;
};

}  // namespace

std::vector<Extent> find_reach(const PausedLaunch& paused, const Signature& signature,
                               const std::vector<ArgumentWord>& words, const std::vector<Extent>& variables,
                               PausedProgram& program, const Reading& reading) {
  Reacher reacher(paused, variables, program, reading);
  for (const Extent& variable : variables) {
    const std::string name = demangled(variable.variable->name);
    reacher.add(variable.range.begin, {.is_pointed_to = true,
                                       .name = unqualified(name),
                                       .type = signature.type_of_variable(variable.variable->name)});
  }
  for (const auto& [argument, offset, map] : paused.maps)
    reacher.add(map.address, target_of(map, offset == 0 ? signature.parameters()[argument].name : ""));
  for (const ArgumentWord& word : words) {
    Stretch target =
        word.end_of != 0 ? Stretch{.is_const = true, .least_end = word.value} : target_of(*word.field, word.name);
    target.is_argument = word.is_certain;
    reacher.add(word.end_of != 0 ? word.end_of : word.value, target);
  }
  reacher.follow_held_pointers();
  return reacher.extents();
}

std::vector<Extent> variables_of(const PausedLaunch& paused, PausedProgram& program) {
  std::vector<Extent> all;
  for (const VariableSymbol& variable : ObjectFile(paused.code.cubin).variables()) {
    const Range range =
        is_sources_own(variable) && !variable.starts_with_addresses ? program.variable(variable.name) : Range{};
    if (!range.empty()) all.push_back({.range = range, .variable = variable});
  }
  return all;
}

}  // namespace warpsweep::capture
