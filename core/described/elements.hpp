// A described buffer's elements as the runner compares them: single numbers, or the structs that `members` lays out.
#pragma once

#include "described/described.hpp"
#include "device/address_map.hpp"
#include "device/memory.hpp"

namespace warpsweep {

struct StructLayout {
  std::vector<uint64_t> offsets;
  uint64_t bytes = 0;
};

// As C lays out a struct of such members.
StructLayout layout_of(const std::vector<const ElementType*>& members);

class Elements {
 public:
  // Throws a UserError at the buffer.
  Elements(const CaseValues& values, const BufferDescription& buffer);

  [[nodiscard]] const std::vector<const ElementType*>& members() const { return members_; }
  [[nodiscard]] const StructLayout& layout() const { return layout_; }
  [[nodiscard]] uint64_t count() const { return count_; }
  // For each byte of an element, the bits that are not padding.
  [[nodiscard]] std::vector<uint8_t> value_bits() const;
  // Turns a generator of the buffer's numbers into one of its elements. If the buffer has `pointers`, those are moved
  // by `addresses`, which must outlive the result. An empty generator stays empty.
  [[nodiscard]] Generator generator_from(Generator numbers, const AddressMap& addresses) const;

 private:
  std::vector<const ElementType*> members_;
  StructLayout layout_;
  uint64_t number_bytes_, count_;
  bool has_pointers_;
};

}  // namespace warpsweep
