#include "gpu/placements.hpp"

#include <algorithm>

#include "gpu/virtual_memory.hpp"
#include "model/multiples.hpp"
#include "model/repeatability.hpp"

namespace warpsweep::cuda {
namespace {

constexpr size_t most_placements = 32;
// Each slot takes about 0.1 ms to move.
constexpr size_t most_slots = 16;
constexpr uint64_t share_of_memory = 32;

}  // namespace

Placements::Placements(int ordinal, cudaStream_t stream, uint64_t l2_bytes)
    : ordinal_(ordinal), stream_(stream), l2_bytes_(l2_bytes), page_bytes_(page_bytes_of(ordinal)) {
  size_t free = 0, total = 0;
  check(cudaMemGetInfo(&free, &total));
  most_bytes_ = free / share_of_memory;
}

Placements::~Placements() {
  for (const Slot& slot : slots_) release(slot);
}

void Placements::release(const Slot& slot) {
  virtual_memory().unmap(slot.address, slot.bytes);
  for (const Pages pages : slot.placements) {
    if (pages != 0) virtual_memory().release(pages);
  }
  virtual_memory().unreserve(slot.address, slot.bytes);
}

bool Placements::create_pages(Slot& slot, size_t placement) const {
  const CUmemAllocationProp properties = memory_of_gpu(ordinal_);
  Pages& pages = slot.placements[placement];
  return pages != 0 || virtual_memory().create(&pages, slot.bytes, &properties, 0) == CUDA_SUCCESS;
}

void Placements::map(Slot& slot, size_t placement) const {
  map_pages(slot.address, slot.bytes, slot.placements[placement], ordinal_);
  slot.mapped = placement;
}

bool Placements::make_room(uint64_t bytes) {
  while (true) {
    uint64_t promised = bytes;
    for (const Slot& slot : slots_) promised += slot.bytes * slot.placements.size();
    if (promised <= most_bytes_ && slots_.size() < most_slots) return true;
    const auto unused = std::ranges::find(slots_, false, &Slot::is_used);
    if (unused == slots_.end()) return false;
    release(*unused);
    slots_.erase(unused);
  }
}

Placements::Slot* Placements::add_slot(uint64_t bytes) {
  Slot slot{0, bytes, std::vector<Pages>(std::clamp(4 * l2_bytes_ / bytes, sample_groups, most_placements))};
  CUdeviceptr address = 0;
  if (!make_room(bytes * slot.placements.size()) || virtual_memory().reserve(&address, bytes, 0, 0, 0) != CUDA_SUCCESS)
    return nullptr;
  slot.address = address;
  if (!create_pages(slot, 0)) {
    release(slot);
    return nullptr;
  }
  map(slot, 0);
  return &slots_.emplace_back(std::move(slot));
}

Allocation Placements::allocate(uint64_t bytes) {
  if (page_bytes_ == 0) return nullptr;
  const uint64_t padded = rounded_up(bytes, page_bytes_);
  if (padded > l2_bytes_) return nullptr;
  if (!contents_) contents_ = cuda::allocate(MemoryKind::device, l2_bytes_);
  const auto found = std::ranges::find_if(slots_, [&](const Slot& one) { return !one.is_used && one.bytes == padded; });
  Slot* slot = found != slots_.end() ? &*found : add_slot(padded);
  if (slot == nullptr) return nullptr;
  slot->is_used = true;
  return {pointer_to(slot->address), [slot](std::byte* /*data*/) {
            cudaDeviceSynchronize();  // As cudaFree does.
            slot->is_used = false;
          }};
}

bool Placements::move(size_t placement) {
  for (Slot& slot : slots_) {
    const size_t wanted = placement % slot.placements.size();
    if (!slot.is_used || wanted == slot.mapped || !create_pages(slot, wanted)) continue;
    check(cudaMemcpyAsync(contents_.get(), pointer_to(slot.address), slot.bytes, cudaMemcpyDeviceToDevice, stream_));
    check(cudaDeviceSynchronize());
    virtual_memory().unmap(slot.address, slot.bytes);
    map(slot, wanted);
    check(cudaMemcpyAsync(pointer_to(slot.address), contents_.get(), slot.bytes, cudaMemcpyDeviceToDevice, stream_));
  }
  check(cudaStreamSynchronize(stream_));
  return std::ranges::any_of(slots_, &Slot::is_used);
}

uint64_t Placements::held_bytes() const {
  uint64_t bytes = 0;
  for (const Slot& slot : slots_)
    bytes += slot.bytes * (slot.placements.size() - static_cast<size_t>(std::ranges::count(slot.placements, Pages{0})));
  return bytes;
}

}  // namespace warpsweep::cuda
