// A region's contents, brought to the host.
#pragma once

#include "device/device.hpp"

namespace warpsweep {

// The bytes never change, and copies of this object share them.
class HostCopy {
 public:
  HostCopy(Device& device, const Region& region)
      : memory_(allocate_in_large_pages(region.size + 1)), size_(region.size) {
    device.read(memory_.get(), region);
  }

  [[nodiscard]] std::string_view bytes() const { return {reinterpret_cast<const char*>(memory_.get()), size_}; }
  // Gives the elements from `offset` bytes on. The generator keeps the bytes alive.
  [[nodiscard]] Generator generator(uint64_t element_bytes, uint64_t offset = 0) const {
    return [kept = memory_, read = generator_of(bytes().substr(offset), element_bytes)](
               uint64_t first, uint64_t count, void* out) { read(first, count, out); };
  }

 private:
  std::shared_ptr<std::byte> memory_;
  uint64_t size_;
};

}  // namespace warpsweep
