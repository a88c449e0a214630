#include "verify/ordering.hpp"

#include <algorithm>
#include <boost/sort/block_indirect_sort/block_indirect_sort.hpp>
#include <cstring>
#include <vector>

#include "device/memory.hpp"
#include "system/host.hpp"

namespace warpsweep {
namespace {

// Turns a number's bits into an unsigned key that sorts as the numbers do, and back. NaN sorts at the ends.
class SortKeys {
 public:
  explicit SortKeys(const ElementType& type)
      : sign_(type.encoding == Encoding::unsigned_integer ? 0 : uint64_t{1} << (8 * type.bytes - 1)),
        magnitude_(type.is_real() ? sign_ - 1 : 0) {}

  [[nodiscard]] uint64_t key_of(uint64_t bits) const { return bits ^ sign_ ^ ((bits & sign_) != 0 ? magnitude_ : 0); }
  [[nodiscard]] uint64_t bits_of(uint64_t key) const { return key ^ sign_ ^ ((key & sign_) == 0 ? magnitude_ : 0); }

 private:
  uint64_t sign_, magnitude_;
};

}  // namespace

void sort_stretches(std::string& bytes, const ElementType& type, uint64_t stretch, std::span<const uint8_t> only) {
  const SortKeys sort_keys(type);
  const uint64_t stretches = bytes.size() / type.bytes / stretch;
  const auto sort_one = [&](uint64_t first, std::vector<uint64_t>& keys) {
    keys.clear();
    for (uint64_t i = first; i < first + stretch; ++i) {
      uint64_t bits = 0;
      std::memcpy(&bits, &bytes[i * type.bytes], type.bytes);
      if (only.empty() || only[i] != 0) keys.push_back(sort_keys.key_of(bits));
    }
    boost::sort::block_indirect_sort(keys.begin(), keys.end(), stretches == 1 ? usable_cores() : 1);
    auto next = keys.begin();
    for (uint64_t i = first; i < first + stretch; ++i) {
      if (!only.empty() && only[i] == 0) continue;
      const uint64_t bits = sort_keys.bits_of(*next++);
      std::memcpy(&bytes[i * type.bytes], &bits, type.bytes);
    }
  };
  for_each_piece(stretches, stretch * type.bytes, usable_cores(),
                 [&](unsigned /*thread*/, uint64_t first, uint64_t count) {
                   std::vector<uint64_t> keys;
                   for (uint64_t i = first; i < first + count; ++i) sort_one(i * stretch, keys);
                 });
}

void sort_stretches(std::string& bytes, uint64_t element_bytes, std::vector<Member> members, uint64_t stretch,
                    std::span<const uint8_t> only) {
  std::ranges::stable_partition(members, [](const Member& member) { return !member.type->is_real(); });
  const std::string unsorted = bytes;
  const auto key = [&](uint64_t index, const Member& member) {
    uint64_t bits = 0;
    std::memcpy(&bits, &unsorted[index * element_bytes + member.offset], member.type->bytes);
    return SortKeys(*member.type).key_of(bits);
  };
  const auto is_before = [&](uint64_t one, uint64_t other) {
    const auto differing =
        std::ranges::find_if(members, [&](const Member& member) { return key(one, member) != key(other, member); });
    return differing != members.end() && key(one, *differing) < key(other, *differing);
  };
  for (uint64_t first = 0; first < bytes.size() / element_bytes; first += stretch) {
    std::vector<uint64_t> places;
    for (uint64_t i = first; i < first + stretch; ++i) {
      if (only.empty() || only[i] != 0) places.push_back(i);
    }
    std::vector<uint64_t> order = places;
    boost::sort::block_indirect_sort(order.begin(), order.end(), is_before, usable_cores());
    for (size_t i = 0; i < places.size(); ++i)
      unsorted.copy(&bytes[places[i] * element_bytes], element_bytes, order[i] * element_bytes);
  }
}

}  // namespace warpsweep
