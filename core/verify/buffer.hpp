// A benchmark's buffer, between two guard zones.
#pragma once

#include <string>

#include "device/device.hpp"
#include "verify/sample.hpp"

namespace warpsweep {

// What a buffer is filled with before a launch. No single poison catches everything: a poison may have the right
// answer's bits, or be the right start for a minimum or maximum that is never reset. As a real, `all_ones` is NaN.
enum class Poison { all_ones, very_large, very_negative, zeros };

enum class BufferRole { input, output, inout, scratch };

struct BufferSpec {
  std::string name;   // May be empty.
  std::string label;  // For messages: "output `sum`".
  BufferRole role = BufferRole::input;
  MemoryKind space = MemoryKind::device;
  uint64_t element_bytes = 1;
  uint64_t count = 0;
  std::vector<Member> members;
  std::vector<uint8_t> value_bits;  // For each byte of an element, the bits that are not padding.

  [[nodiscard]] bool has_reals() const;
  [[nodiscard]] uint8_t byte_of(Poison poison) const;
};

// A comparison, and what to say if it finds a difference.
struct Inspection {
  Comparison comparison;
  std::function<std::string(uint64_t offset)> explain;
  EndCause cause = EndCause::other;
};

// Owns one buffer, and what shows that a launch harmed it: the guard zones, and a copy of an input's first contents. An
// inout has such a copy too, from which it is restored.
class Buffer {
 public:
  // Marks scratch as unwritten. No one would write this byte on purpose, and as a real it is huge or NaN.
  static constexpr uint8_t blank_byte = 0xfd;

  // `initial` fills an input or inout. `number` gives this buffer's guards a different pattern from its neighbours'.
  // With a `fence`, a buffer in device memory lies against an unmapped page, and its guards are what is left of its
  // pages. Contents that are `kept` and fit take the place of `initial`.
  Buffer(Device& device, BufferSpec spec, const Generator& initial, size_t number, Fence fence = Fence::none,
         KeptContents kept = {});

  [[nodiscard]] const BufferSpec& spec() const { return spec_; }
  [[nodiscard]] const Region& region() const { return region_; }
  [[nodiscard]] bool is_result() const { return spec_.role == BufferRole::output || spec_.role == BufferRole::inout; }
  // An input's or an inout's first contents, in `space_of_copies`, and a sample of them. Null and empty for the rest.
  [[nodiscard]] std::byte* first_contents() const { return pristine_.get(); }
  [[nodiscard]] const Sample& sample() const { return sample_; }
  // Whether the first contents are integers from all over their type's range, as they are when no range is given.
  [[nodiscard]] bool spans_its_type() const;
  [[nodiscard]] bool holds(const void* address) const;

  void poison(Poison poison) const { device_->fill(region_, spec_.byte_of(poison)); }
  // Scratch is marked before `prepare`, to show which parts `prepare` writes.
  void mark_blank() const { device_->fill(region_, blank_byte); }
  // Gives an input or an inout its first contents back.
  void reset() const;
  // Gives an input or an inout other first contents.
  void refill(const Generator& initial);
  // Makes the present contents the first ones.
  void keep_contents() const;
  // The same as `reset` for an inout alone, which each launch changes.
  void restore() const {
    if (spec_.role == BufferRole::inout) reset();
  }
  // The buffer is of no use afterwards.
  KeptContents give_up_contents() { return {std::move(pristine_), region_.size, spec_.space, std::move(sample_)}; }
  // Adds the inspections that show whether the guards are intact and, for an input, whether the contents are unchanged.
  void add_inspections(std::vector<Inspection>& inspections) const;

 private:
  void place_against(Fence fence, uint64_t bytes);

  Device* device_;
  BufferSpec spec_;
  uint8_t guard_byte_;
  Allocation memory_;
  Allocation pristine_;
  Sample sample_;
  Region region_, before_, after_;
};

// Gives the inputs their first contents back, after a launch on altered ones.
void reset_inputs(const std::vector<const Buffer*>& buffers);

}  // namespace warpsweep
