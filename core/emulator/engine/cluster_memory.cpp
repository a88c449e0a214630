#include "emulator/engine/cluster_memory.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "emulator/engine/addresses.hpp"
#include "emulator/engine/cluster.hpp"
#include "model/multiples.hpp"

namespace warpsweep::emulator {
namespace {

using Extent = GlobalMemory::Extent;

constexpr uint64_t shared_alignment = 16;

void require_aligned(const MemoryAccess& access, const Lanes<uint64_t>& addresses, LaneMask lanes) {
  uint64_t any_bits = 0;
  for (const uint64_t address : addresses) any_bits |= address;
  if ((any_bits & (access.alignment - 1)) == 0) return;
  for_each_lane(lanes, [&](unsigned lane) {
    if (addresses[lane] % access.alignment != 0)
      throw Finding{misaligned_text(access.kind, access.alignment, addresses[lane]), access.pc};
  });
}

void locate_local(Warp& warp, const MemoryAccess& access, const Lanes<uint64_t>& addresses, LaneMask lanes,
                  Places& places) {
  const uint64_t window = access.space == Space::generic ? local_window : 0;
  for_each_lane(lanes, [&](unsigned lane) {
    places.of_lane[lane] = warp.stacks[lane].find(addresses[lane] - window, access.bytes);
    if (places.of_lane[lane] != nullptr) return;
    throw Finding{
        fmt::format("{} outside the local arrays of thread {}", access_text(access.kind), warp.thread_in_block(lane)),
        access.pc};
  });
}

Finding early_exit_finding(const ClusterOrder& order, unsigned rank, const ThreadAccess& visit) {
  return {fmt::format(
              "block {} may exit while {} still uses its shared memory; end the kernel with a barrier of the cluster",
              rank, order.name_of(visit.thread)),
          visit.pc};
}

}  // namespace

ClusterMemory::ClusterMemory(Cluster& cluster) : cluster_(&cluster), sites_(cluster.launch.kernel.sites.size()) {
  const Kernel& kernel = cluster.launch.kernel;
  const LaunchShape& shape = cluster.launch.shape;
  for (const auto& [address, declared] : kernel.shared_arrays) {
    const uint64_t bytes = arrays_.size() == dynamic_shared_array ? shape.shared_bytes : declared;
    arrays_.push_back({address, block_bytes_, bytes});
    block_bytes_ += rounded_up(bytes, shared_alignment);
  }
  shared_.resize(block_bytes_ * shape.cluster_blocks());
  shared_history_.resize(shared_.size(), static_cast<unsigned>(std::countr_zero(kernel.smallest_shared_access)));
}

void ClusterMemory::begin_cluster() {
  // As reals these are NaN, a very large number and a very negative one: a maximum or a minimum drops two of them.
  constexpr std::array poisons{std::byte{0xff}, std::byte{0x7b}, std::byte{0xfb}};
  std::ranges::fill(shared_, poisons.at((cluster_->launch.kernel.launches - 1 + cluster_->number) % poisons.size()));
  visits_.clear();
}

Places ClusterMemory::locate(Warp& warp, const MemoryAccess& access, const Lanes<uint64_t>& addresses, LaneMask lanes) {
  require_aligned(access, addresses, lanes);
  const auto lanes_in = [&](Space space, uint64_t window) -> LaneMask {
    if (access.space != Space::generic) return access.space == space ? lanes : 0;
    return lanes & lanes_where([&](unsigned lane) { return window_of(addresses[lane]) == window; });
  };
  const LaneMask shared = lanes_in(Space::shared, shared_window);
  const LaneMask local = lanes_in(Space::local, local_window);
  Places places;
  if (shared != 0) locate_shared(warp, access, addresses, shared, places);
  if (local != 0) locate_local(warp, access, addresses, local, places);
  if (const LaneMask rest = lanes & ~shared & ~local) locate_global(warp, access, addresses, rest, places);
  return places;
}

template <class Visit>
void ClusterMemory::for_each_buffer(const MemoryAccess& access, const Lanes<uint64_t>& addresses, LaneMask lanes,
                                    const Visit& visit) {
  const Extent*& buffer = sites_[access.site].buffer;
  const GlobalMemory& memory = cluster_->launch.memory;
  while (lanes != 0) {
    const uint64_t first = addresses[first_lane(lanes)];
    if (buffer == nullptr || !buffer->holds(first, access.bytes)) buffer = memory.find(first, access.bytes);
    if (buffer == nullptr)
      throw stray_finding(fmt::format("{} {}", access_text(access.kind), memory.describe_stray(first, access.bytes)),
                          access.pc);
    const uint64_t start = buffer->start;
    const uint64_t last = buffer->bytes - access.bytes;
    // An address before the buffer sets the sign bit of the first term, and an address past it that of the second.
    const auto signs = [&](uint64_t address) { return (address - start) | (last - (address - start)); };
    uint64_t any_signs = 0;
    for (const uint64_t address : addresses) any_signs |= signs(address);
    const LaneMask inside = any_signs >> 63 == 0
                                ? lanes
                                : lanes & lanes_where([&](unsigned lane) { return signs(addresses[lane]) >> 63 == 0; });
    visit(*buffer, inside);
    lanes &= ~inside;
  }
}

void ClusterMemory::note_in_history(const Warp& warp, const MemoryAccess& access, const Extent& buffer,
                                    const Lanes<uint64_t>& addresses, LaneMask lanes) {
  const GlobalHistory::Accessor accessor{cluster_->number, warp.number, &cluster_->order, &cluster_->flags,
                                         cluster_->has_awaited_last_kernel(warp.number)};
  cluster_->launch.history.note(accessor, access, buffer, addresses, lanes, sites_[access.site].history);
}

void ClusterMemory::locate_global(Warp& warp, const MemoryAccess& access, const Lanes<uint64_t>& addresses,
                                  LaneMask lanes, Places& places) {
  const bool is_plain = access.strength == Strength::plain;
  const bool writes = access.kind != AccessKind::load;
  if (!is_plain && writes) cluster_->launch.history.note_signal(cluster_->number, cluster_->order);
  for_each_buffer(access, addresses, lanes, [&](const Extent& buffer, LaneMask inside) {
    if (buffer.use == BufferUse::constant) {
      if (writes) throw Finding{fmt::format("{} to constant memory", access_text(access.kind)), access.pc};
      return;
    }
    places.global |= inside;
    const bool may_race = access.kind == AccessKind::atomic || (!writes && buffer.use != BufferUse::input);
    if (may_race) note_in_history(warp, access, buffer, addresses, inside);
  });
  if (lanes == all_lanes) {
    places.of_lane = std::bit_cast<Lanes<std::byte*>>(addresses);
  } else {
    for_each_lane(lanes, [&](unsigned lane) { places.of_lane[lane] = std::bit_cast<std::byte*>(addresses[lane]); });
  }
  if (writes && warp.undefined.has_any()) warp.undefined.require_defined(warp, access.pc, lanes);
  if (places.global != 0 && access.counted_bytes > 0)
    sites_[access.site].global.count(access.kind, MemorySpace::global, places.global, access.counted_bytes, addresses);
}

void ClusterMemory::note_changed(const Warp& warp, const MemoryAccess& access, const Lanes<uint64_t>& addresses,
                                 LaneMask lanes) {
  for_each_buffer(access, addresses, lanes, [&](const Extent& buffer, LaneMask inside) {
    note_in_history(warp, access, buffer, addresses, inside);
  });
}

void ClusterMemory::note_changed(const Warp& warp, unsigned lane, MemoryAccess access, const Region& region) {
  Lanes<uint64_t> addresses;
  addresses.fill(reinterpret_cast<uintptr_t>(region.data));
  access.bytes = region.size;
  note_changed(warp, access, addresses, lane_bits[lane]);
}

// An address with no mark belongs to the last array that starts at or before it.
const ClusterMemory::SharedArray& ClusterMemory::array_at(const MemoryAccess& access, uint32_t address) const {
  const uint32_t mark = array_mark_of(address);
  if (mark > 0 && mark <= arrays_.size()) [[likely]]
    return arrays_[mark - 1];
  const SharedArray* found = nullptr;
  for (const SharedArray& array : arrays_) {
    const uint32_t start = array.address % (1U << shared_array_shift);
    if (start <= within_block(address) && (found == nullptr || start > found->address % (1U << shared_array_shift)))
      found = &array;
  }
  if (mark == 0 && found != nullptr) return *found;
  throw stray_finding(fmt::format("{} far outside every shared array", access_text(access.kind)), access.pc,
                      EndCause::stray_shared_access);
}

uint32_t ClusterMemory::shared_offset(const Warp& warp, const MemoryAccess& access, uint32_t address) const {
  const SharedArray& array = array_at(access, address);
  const uint32_t start = array_mark_of(address) > 0 ? array.address : array.address % (1U << shared_array_shift);
  const int64_t index = int64_t{within_block(address)} - start;
  if (index < 0 || static_cast<uint64_t>(index) + access.bytes > array.bytes) [[unlikely]]
    throw stray_finding(shared_overrun_text(access.kind, index, array.bytes, &array == &arrays_[dynamic_shared_array]),
                        access.pc, EndCause::stray_shared_access);
  const uint32_t rank = rank_of(address, warp.rank);
  if (rank >= cluster_->launch.shape.cluster_blocks()) [[unlikely]]
    throw stray_finding(
        fmt::format("{} in the shared memory of block {}, which the cluster lacks", access_text(access.kind), rank),
        access.pc, EndCause::stray_shared_access);
  return static_cast<uint32_t>(rank * block_bytes_ + array.offset + static_cast<uint64_t>(index));
}

std::byte* ClusterMemory::find_shared(const Warp& warp, const MemoryAccess& access, uint32_t address) {
  return shared_.data() + shared_offset(warp, access, address);
}

void ClusterMemory::note_visit(const Warp& warp, unsigned lane, const MemoryAccess& access, uint32_t address) {
  const uint32_t rank = rank_of(address, warp.rank);
  if (rank == warp.rank) return;
  const SharedHistory::Touch visit{cluster_->order.now(warp.number),
                                   {warp.thread_of(lane), access.kind, access.strength, access.pc}};
  if (cluster_->barriers.has_block_exited(rank)) throw early_exit_finding(cluster_->order, rank, visit.access);
  if (!access.is_async_copy) visits_[{rank, warp.number}] = visit;
}

void ClusterMemory::require_no_visitor(unsigned rank) const {
  for (const auto& [key, visit] : visits_) {
    const auto has_waited = [&, &visit = visit](const Warp& warp) {
      return warp.rank == rank && cluster_->order.orders_warps(visit.time, visit.access.warp(), warp.number);
    };
    if (key.first == rank && std::ranges::none_of(cluster_->warps, has_waited))
      throw early_exit_finding(cluster_->order, rank, visit.access);
  }
}

// Lanes mostly reach the same array as the first lane, so all lanes are checked against that array at once.
Lanes<uint32_t> ClusterMemory::shared_offsets(const Warp& warp, const MemoryAccess& access,
                                              const Lanes<uint64_t>& addresses, LaneMask lanes) {
  const auto address = [&](unsigned lane) { return static_cast<uint32_t>(addresses[lane]); };
  const uint32_t first = address(first_lane(lanes));
  const uint32_t first_offset = shared_offset(warp, access, first);
  const SharedArray& array = array_at(access, first);
  const auto start =
      static_cast<uint32_t>(first - (first_offset - rank_of(first, warp.rank) * block_bytes_ - array.offset));
  const auto last = static_cast<uint32_t>(array.bytes - access.bytes);
  Lanes<uint32_t> offsets;
  for (unsigned lane = 0; lane < warp_size; ++lane) offsets[lane] = address(lane) - first + first_offset;
  const LaneMask others = lanes & lanes_where([&](unsigned lane) { return address(lane) - start > last; });
  for_each_lane(others, [&](unsigned lane) { offsets[lane] = shared_offset(warp, access, address(lane)); });
  if (shared_.size() > block_bytes_)
    for_each_lane(others | lane_bits[first_lane(lanes)],
                  [&](unsigned lane) { note_visit(warp, lane, access, address(lane)); });
  return offsets;
}

void ClusterMemory::locate_shared(Warp& warp, const MemoryAccess& access, const Lanes<uint64_t>& addresses,
                                  LaneMask lanes, Places& places) {
  const ClusterOrder& order = cluster_->order;
  const Lanes<uint32_t> offsets = shared_offsets(warp, access, addresses, lanes);
  places.shared = lanes;
  std::byte* const start = shared_.data();
  LaneMask unwritten = 0;
  for_each_lane_quickly(lanes, [&](unsigned lane) {
    places.of_lane[lane] = start + offsets[lane];
    if (shared_history_.is_unwritten(offsets[lane], order)) unwritten |= lane_bits[lane];
  });
  if (access.needs_written && unwritten != 0) cluster_->add_note(NoteKind::unwritten_read, access.pc);
  if (access.kind == AccessKind::load && shared_history_.can_put_off_reads(order)) {
    const ThreadAccess first{warp.thread_of(0), access.kind, access.strength, access.pc};
    shared_history_.put_off({{order.now(warp.number), first}, lanes, static_cast<uint32_t>(access.bytes), offsets},
                            order);
  } else if (!access.is_noted_once_stored) {
    note_shared(warp, access, places, 0);
  }
  if (access.counted_bytes > 0)
    sites_[access.site].shared.count(access.kind, MemorySpace::shared, lanes, access.counted_bytes, addresses);
}

void ClusterMemory::note_shared(const Warp& warp, const MemoryAccess& access, const Places& places,
                                LaneMask unchanged) {
  for_each_lane(places.shared, [&](unsigned lane) {
    const std::optional<SharedHistory::Harmless> harmless = shared_history_.note(
        static_cast<uint64_t>(places.of_lane[lane] - shared_.data()), access.bytes,
        {warp.thread_of(lane), access.kind, access.strength, access.pc}, has_lane(unchanged, lane), cluster_->order);
    // Only the user's own code is worth a note.
    if (harmless && !access.is_in_library && !warp.kernel.is_tritons)
      cluster_->add_note(harmless->kind, access.pc, harmless->other_pc);
  });
}

void ClusterMemory::pass_flags(const Warp& warp, const MemoryAccess& access, const Places& places, LaneMask lanes,
                               bool acquires) {
  for_each_lane(lanes & (places.shared | places.global), [&](unsigned lane) {
    const std::byte* place = places.of_lane[lane];
    const AccessKind kind = acquires ? access.kind : AccessKind::store;
    cluster_->order.touch_flag(place, {warp.thread_of(lane), kind, access.strength, access.pc});
    if (!has_lane(places.global, lane)) return;
    if (acquires) cluster_->flags.read(warp.number, reinterpret_cast<uintptr_t>(place), access.bytes);
    if (access.kind != AccessKind::load)
      cluster_->flags.write(warp.number, reinterpret_cast<uintptr_t>(place), access.bytes);
  });
}

void ClusterMemory::fence(const Warp& warp, LaneMask lanes, Scope scope) {
  for_each_lane(lanes, [&](unsigned lane) { cluster_->order.fence(warp.thread_of(lane)); });
  if (scope != Scope::device) return;
  cluster_->order.cover(warp.number, ClusterOrder::Fenced::for_device);
  cluster_->flags.note_fence();
}

SharedHistory::AsyncRead ClusterMemory::start_async_read(const std::byte* place, uint64_t bytes,
                                                         const ThreadAccess& issue, uint16_t thread, uint64_t group) {
  const SharedHistory::AsyncRead read{static_cast<uint64_t>(place - shared_.data()), bytes, thread, group};
  shared_history_.note_async_read(read, issue, cluster_->launch.kernel, cluster_->order);
  return read;
}

void ClusterMemory::land(const SharedHistory::AsyncRead& read) { shared_history_.land(read, cluster_->order); }

void ClusterMemory::note_in_flight(const std::byte* place, uint64_t bytes) {
  shared_history_.note_in_flight(static_cast<uint64_t>(place - shared_.data()), bytes);
}

void ClusterMemory::land(const std::byte* place, uint64_t bytes, unsigned waiting_thread) {
  shared_history_.land(static_cast<uint64_t>(place - shared_.data()), bytes, waiting_thread, cluster_->order);
}

void ClusterMemory::add_counts_to(Counts& counts) const {
  for (size_t i = 0; i < sites_.size(); ++i) {
    const auto [pc, kind, is_estimate, path] = cluster_->launch.kernel.sites[i];
    for (const MemorySpace space : {MemorySpace::global, MemorySpace::shared}) {
      const AccessCounts& total = (space == MemorySpace::global ? sites_[i].global : sites_[i].shared).total();
      if (total.requests > 0) counts.accesses[{pc, kind, space}] += total;
    }
    if (is_estimate) counts.estimated.insert(pc);
    if (path != SharedPath::plain) counts.paths[pc] = path;
  }
}

}  // namespace warpsweep::emulator
