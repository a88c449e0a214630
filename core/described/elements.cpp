#include "described/elements.hpp"

#include <fmt/format.h>

#include "model/multiples.hpp"
#include "model/text.hpp"
#include "spec/buffers.hpp"

namespace warpsweep {

StructLayout layout_of(const std::vector<const ElementType*>& members) {
  StructLayout layout;
  const auto align_to = [&](uint64_t bytes) { return layout.bytes = rounded_up(layout.bytes, bytes); };
  uint64_t widest = 1;
  for (const ElementType* member : members) {
    layout.offsets.push_back(align_to(member->bytes));
    layout.bytes += member->bytes;
    widest = std::max<uint64_t>(widest, member->bytes);
  }
  align_to(widest);
  return layout;
}

Elements::Elements(const CaseValues& values, const BufferDescription& buffer)
    : number_bytes_(values.type_of(buffer).bytes), count_(values.size_of(buffer)), has_pointers_(buffer.has_pointers) {
  for (const Text& name : buffer.members) {
    if (members_.emplace_back(find_element_type(element_type_word(name.text))) == nullptr)
      name.where.fail(fmt::format("unknown type `{}`; {}", name.text, suggest(name.text, element_type_names())));
  }
  if (members_.empty()) members_ = {&values.type_of(buffer)};
  layout_ = layout_of(members_);
  if (layout_.bytes % number_bytes_ != 0 || count_ % (layout_.bytes / number_bytes_) != 0) {
    buffer.members.front().where.fail(
        fmt::format("these members make a struct of {}, and {} numbers of {} are no array of those",
                    counted(layout_.bytes, "byte"), count_, values.type_of(buffer).name));
  }
  count_ /= layout_.bytes / number_bytes_;
}

std::vector<uint8_t> Elements::value_bits() const {
  std::vector<uint8_t> bits(layout_.bytes);
  for (size_t i = 0; i < members_.size(); ++i) std::fill_n(&bits[layout_.offsets[i]], members_[i]->bytes, 0xff);
  return bits;
}

Generator Elements::generator_from(Generator numbers, const AddressMap& addresses) const {
  if (!numbers) return {};
  return [numbers = std::move(numbers), bytes = layout_.bytes, each = layout_.bytes / number_bytes_,
          moves = has_pointers_ ? &addresses : nullptr](uint64_t first, uint64_t count, void* out) {
    numbers(first * each, count * each, out);
    if (moves != nullptr) moves->move_words({static_cast<std::byte*>(out), count * bytes}, first * bytes);
  };
}

}  // namespace warpsweep
