#include "device/address_map.hpp"

#include <algorithm>
#include <cstring>

namespace warpsweep {

void AddressMap::add(uint64_t old_address, uint64_t bytes, uint64_t new_address) {
  by_old_address_[old_address] = {bytes, new_address};
  lowest_ = std::min(lowest_, old_address);
  highest_ = std::max(highest_, old_address + bytes);
}

uint64_t AddressMap::moved(uint64_t word) const {
  if (word < lowest_ || word > highest_) return word;
  const auto& [start, target] = *std::prev(by_old_address_.upper_bound(word));
  return word - start <= target.bytes ? target.address + (word - start) : word;
}

void AddressMap::move_words(std::span<std::byte> bytes, uint64_t offset) const {
  uint64_t word = 0;
  for (size_t at = -offset % sizeof word; at + sizeof word <= bytes.size(); at += sizeof word) {
    std::memcpy(&word, &bytes[at], sizeof word);
    word = moved(word);
    std::memcpy(&bytes[at], &word, sizeof word);
  }
}

}  // namespace warpsweep
