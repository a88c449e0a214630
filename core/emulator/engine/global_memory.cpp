#include "emulator/engine/global_memory.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace warpsweep::emulator {
namespace {

// An address this far from every buffer is more likely a bad pointer than a bad index.
constexpr uint64_t farthest_overrun = 1 << 20;

uintptr_t address_of(const std::byte* data) { return reinterpret_cast<uintptr_t>(data); }

}  // namespace

void GlobalMemory::add(const Region& region, std::string label, uint64_t element_bytes, BufferUse use) {
  buffers_[address_of(region.data)] = {
      {address_of(region.data), region.size, use}, std::move(label), element_bytes, region.space};
}

void GlobalMemory::remove_within(const Region& region) {
  buffers_.erase(buffers_.lower_bound(address_of(region.data)),
                 buffers_.lower_bound(address_of(region.data) + region.size));
}

const GlobalMemory::Extent* GlobalMemory::find(uintptr_t address, uint64_t bytes) const {
  const auto after = buffers_.upper_bound(address);
  if (after == buffers_.begin()) return nullptr;
  const Named& buffer = std::prev(after)->second;
  return buffer.space != MemoryKind::pageable && buffer.extent.holds(address, bytes) ? &buffer.extent : nullptr;
}

const std::string* GlobalMemory::device_buffer_at(uintptr_t address) const {
  const auto after = buffers_.upper_bound(address);
  if (after == buffers_.begin()) return nullptr;
  const Named& buffer = std::prev(after)->second;
  return buffer.space == MemoryKind::device && buffer.extent.holds(address, 1) ? &buffer.label : nullptr;
}

MemoryKind GlobalMemory::space_at(uintptr_t address) const {
  return find(address, 1) != nullptr ? std::prev(buffers_.upper_bound(address))->second.space : MemoryKind::pageable;
}

void GlobalMemory::for_each_device_buffer(const std::function<void(const Extent&)>& visit) const {
  for (const auto& [start, buffer] : buffers_) {
    if (buffer.space == MemoryKind::device) visit(buffer.extent);
  }
}

std::string GlobalMemory::describe_element(uintptr_t address) const {
  const Named& buffer = std::prev(buffers_.upper_bound(address))->second;
  return fmt::format("element {} of {}", (address - buffer.extent.start) / buffer.element_bytes, buffer.label);
}

std::string GlobalMemory::describe_stray(uintptr_t address, uint64_t bytes) const {
  const auto distance = [&](const auto& entry) {
    const Extent& extent = entry.second.extent;
    const uint64_t gap =
        address < extent.start ? extent.start - address : address - std::min(address, extent.start + extent.bytes);
    // A kernel's arguments lie among the host's own memory, so a constant buffer is blamed only for a near miss.
    return extent.use == BufferUse::constant && gap > extent.bytes ? UINT64_MAX : gap;
  };
  const auto nearest = std::ranges::min_element(buffers_, {}, distance);
  if (nearest == buffers_.end() || distance(*nearest) > farthest_overrun) {
    return address < farthest_overrun ? "through a null pointer"
                                      : "outside every buffer, through a host pointer or a wild index";
  }
  const auto& [extent, label, size, space] = nearest->second;
  if (extent.holds(address, bytes)) return fmt::format("in {}, which is pageable host memory", label);
  if (address < extent.start)
    return fmt::format("before the start of {}, at index -{}", label, (extent.start - address + size - 1) / size);
  const uint64_t count = extent.bytes / size;
  return fmt::format("past the end of {}, at index {}; it has {} elements", label,
                     std::max(count, (address - extent.start) / size), count);
}

}  // namespace warpsweep::emulator
