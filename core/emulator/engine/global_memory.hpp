// The memory that a kernel may touch.
#pragma once

#include <map>
#include <string>

#include "device/memory.hpp"

namespace warpsweep::emulator {

// A map of the buffers that kernels know of, by host address, to check accesses and to name a buffer in a finding. It
// owns no memory. Pageable buffers are listed only so that a finding can name them: `find` refuses them.
class GlobalMemory {
 public:
  struct Extent {
    uintptr_t start = 0;
    uint64_t bytes = 0;
    BufferUse use = BufferUse::writable;

    [[nodiscard]] bool holds(uintptr_t address, uint64_t size) const {
      return size <= bytes && address - start <= bytes - size;
    }
  };

  void add(const Region& region, std::string label, uint64_t element_bytes, BufferUse use);
  // Forgets every buffer that starts within the region.
  void remove_within(const Region& region);

  // The buffer that holds the whole access, or null.
  [[nodiscard]] const Extent* find(uintptr_t address, uint64_t bytes) const;
  // The label of the buffer in device memory that holds the address, or null.
  [[nodiscard]] const std::string* device_buffer_at(uintptr_t address) const;
  [[nodiscard]] MemoryKind space_at(uintptr_t address) const;
  void for_each_device_buffer(const std::function<void(const Extent&)>& visit) const;
  // For an access that `find` accepted: "element 5 of output `out`".
  [[nodiscard]] std::string describe_element(uintptr_t address) const;
  // For an access that `find` refused: "past the end of output `out`, at index 1000; it has 1000 elements".
  [[nodiscard]] std::string describe_stray(uintptr_t address, uint64_t bytes) const;

 private:
  struct Named {
    Extent extent;
    std::string label;
    uint64_t element_bytes = 1;
    MemoryKind space = MemoryKind::device;
  };
  std::map<uintptr_t, Named> buffers_;
};

}  // namespace warpsweep::emulator
