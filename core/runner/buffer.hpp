// A benchmark's buffer, between two guard zones.
#pragma once

#include <string>

#include "device/device.hpp"
#include "model/element_type.hpp"

namespace warpsweep {

// As floats it is NaN.
constexpr uint8_t first_poison = 0xff;

enum class BufferRole { input, output, inout, scratch };

struct BufferSpec {
  std::string label;  // For messages: "output `sum`".
  BufferRole role = BufferRole::input;
  Space space = Space::device;
  const ElementType* element_type = nullptr;  // Null unless an element is one number of a known type.
  uint64_t element_bytes = 1;
  uint64_t count = 0;
};

// A comparison, and what to say if it finds a difference.
struct Inspection {
  Comparison comparison;
  std::function<std::string(uint64_t offset)> explain;
};

class Buffer {
 public:
  // `initial` fills an input or inout. `number` tells this buffer's guards from its neighbours'.
  Buffer(Device& device, BufferSpec spec, const Generator& initial, size_t number);

  [[nodiscard]] const BufferSpec& spec() const { return spec_; }
  [[nodiscard]] const Region& region() const { return region_; }
  [[nodiscard]] bool is_result() const { return spec_.role == BufferRole::output || spec_.role == BufferRole::inout; }
  [[nodiscard]] bool holds(const void* address) const;

  // Gives an inout its first contents back.
  void restore() const;
  // That the guards are whole, and an input unchanged.
  void add_inspections(std::vector<Inspection>& inspections) const;
  // The element at `address`, which is in this buffer's space and of its type.
  [[nodiscard]] std::string element_text(const std::byte* address) const;

 private:
  Device* device_;
  BufferSpec spec_;
  uint8_t guard_byte_;
  Allocation memory_;
  Allocation pristine_;
  Region region_, before_, after_;
};

}  // namespace warpsweep
