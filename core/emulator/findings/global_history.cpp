#include "emulator/findings/global_history.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace warpsweep::emulator {
namespace {

// Requests past this limit are checked against the recorded ones, but are not themselves recorded.
constexpr uint32_t most_requests = 1 << 23;
// A cell has 27 bits for a request's number. Until numbering restarts, cells from forgotten launches need no clearing.
constexpr uint32_t request_to_start_again = 1 << 26;
constexpr uint64_t most_kept_cell_bytes = 256 << 20;
constexpr size_t most_launches = 4096;

}  // namespace

void GlobalHistory::forget() {
  streams_ = {};
  launches_.clear();
  if (next_request_ > request_to_start_again || cell_bytes_ > most_kept_cell_bytes) {
    cells_.clear();
    cell_bytes_ = 0;
    next_request_ = 1;
  }
  first_request_ = next_request_;
}

void GlobalHistory::begin_launch(const Kernel& kernel, uint64_t clusters, StreamHandle stream, bool starts_early) {
  if (!requests_) requests_ = allocate_on_host(most_requests * sizeof(Request));
  if (next_request_ - first_request_ > most_requests / 2 || launches_.size() >= most_launches) forget();
  overlapped_launch_ = starts_early ? streams_.launch_just_before(stream) : std::nullopt;
  // A kernel that never lets the next one start has ended by then. CUB's merge sort relies on that.
  if (overlapped_launch_ && !launches_.at(*overlapped_launch_).kernel->lets_next_start) overlapped_launch_.reset();
  StreamOrder::Clock before = streams_.issue(stream, static_cast<uint32_t>(launches_.size()));
  for (size_t i = 0; i < launches_.size(); ++i) launches_[i].is_before_latest = i < before[launches_[i].stream];
  launches_.push_back({&kernel, stream});
  signalled_at_ = std::vector<std::atomic<uint64_t>>(clusters);
}

GlobalHistory::Request& GlobalHistory::request_numbered(uint32_t number) const {
  return reinterpret_cast<Request*>(requests_.get())[number - first_request_];
}

// Returns the request's number, or 0 if the table is full. A loop's trips share a number until a barrier parts them.
uint32_t GlobalHistory::number_for(const Request& request, SiteCache& cache) {
  if (cache.request != 0 && request_numbered(cache.request) == request) return cache.request;
  if (next_request_ - first_request_ >= most_requests - most_block_threads) return 0;
  cache.request = next_request_++;
  request_numbered(cache.request) = request;
  return cache.request;
}

GlobalHistory::Cell* GlobalHistory::cells_for(const GlobalMemory::Extent& buffer, unsigned cell_bits) {
  const std::lock_guard lock(making_cells_);
  Allocation& cells = cells_[{buffer.start, buffer.bytes, cell_bits}];
  if (!cells) {
    const uint64_t bytes = ((buffer.bytes >> cell_bits) + 1) * sizeof(Cell);
    cells = allocate_on_host(bytes);
    cell_bytes_ += bytes;
  }
  return reinterpret_cast<Cell*>(cells.get());
}

bool GlobalHistory::races(uint32_t touch, AccessKind kind, const Accessor& accessor, unsigned lane) const {
  if (touch / warp_size < first_request_) return false;
  const Request& earlier = request_numbered(touch / warp_size);
  // A dependent kernel may rightly wait on a flag instead.
  if (earlier.launch == overlapped_launch_ && kind == AccessKind::store && !accessor.has_awaited_last_kernel)
    return !accessor.flags->has_read_flag();
  if (earlier.launch + 1 != launches_.size()) return !launches_[earlier.launch].is_before_latest;
  if (earlier.cluster == accessor.cluster) {
    const unsigned earlier_thread = thread_of(touch);
    const unsigned thread = accessor.warp * warp_size + lane;
    return !accessor.order->orders(earlier.time, earlier_thread, thread) &&
           !accessor.order->exchange_orders(earlier.time, earlier_thread, thread);
  }
  if (kind == AccessKind::load)
    return signalled_at_[earlier.cluster] < earlier.time || !accessor.flags->has_read_flag();
  return !accessor.flags->knows(accessor.warp, earlier.cluster, earlier.warp, earlier.time);
}

bool GlobalHistory::is_of_latest_launch(uint32_t touch) const {
  return touch / warp_size >= first_request_ && request_numbered(touch / warp_size).launch + 1 == launches_.size();
}

uint32_t GlobalHistory::thread_of(uint32_t touch) const {
  return request_numbered(touch / warp_size).warp * warp_size + touch % warp_size;
}

// Where a tile is smaller than its block, Triton has several threads load each element, and only the first store it.
// The others' loads race with that store, and their values are dropped.
bool GlobalHistory::repeats_load(uint32_t read, const Accessor& accessor, const MemoryAccess& access) const {
  if (!launches_.back().kernel->is_tritons || access.kind != AccessKind::load || !is_of_latest_launch(read))
    return false;
  const Request& earlier = request_numbered(read / warp_size);
  return earlier.cluster == accessor.cluster && earlier.pc == access.pc;
}

void GlobalHistory::note(const Accessor& accessor, const MemoryAccess& access, const GlobalMemory::Extent& buffer,
                         const Lanes<uint64_t>& addresses, LaneMask lanes, SiteCache& cache) {
  // Accesses of one and of two bytes have cells of their own, so that neighbours in a word do not seem to race.
  const unsigned cell_bits = access.bytes >= 4 ? 2 : access.bytes >= 2 ? 1 : 0;
  if (cache.buffer != &buffer || cache.cell_bits != cell_bits)
    cache = {&buffer, cells_for(buffer, cell_bits), cache.request, cell_bits};
  const Request request{accessor.order->now(accessor.warp), static_cast<uint32_t>(launches_.size() - 1),
                        static_cast<uint32_t>(accessor.cluster), accessor.warp, access.pc};
  // A strong access is checked against plain writes, and is not recorded.
  const bool is_strong = access.strength != Strength::plain || access.kind == AccessKind::atomic;
  const uint32_t number = is_strong ? 0 : number_for(request, cache);
  for_each_lane(lanes, [&](unsigned lane) {
    const uint32_t own = number * warp_size + lane;
    Cell* const first = cache.cells + ((addresses[lane] - buffer.start) >> cell_bits);
    for (Cell* cell = first; cell != first + (access.bytes >> cell_bits); ++cell) {
      const uint32_t write = cell->write.load(std::memory_order_acquire);
      const uint32_t read = cell->read.load(std::memory_order_acquire);
      if (races(write, AccessKind::store, accessor, lane)) {
        if (repeats_load(read, accessor, access) && thread_of(read) == thread_of(write)) continue;
        throw race_finding(write, AccessKind::store, accessor, lane, access, addresses[lane]);
      }
      if (access.is_read_only && is_of_latest_launch(write)) [[unlikely]]
        throw stale_finding(write, access, addresses[lane]);
      if (is_strong) continue;
      // An earlier read that is unordered with this one stays in the cell: it would race with this thread's write too.
      if (!races(read, AccessKind::load, accessor, lane)) {
        (access.kind == AccessKind::load ? cell->read : cell->write).store(own, std::memory_order_release);
      } else if (access.kind == AccessKind::store) {
        throw race_finding(read, AccessKind::load, accessor, lane, access, addresses[lane]);
      } else if (repeats_load(read, accessor, access) && accessor.warp * warp_size + lane < thread_of(read)) {
        cell->read.store(own, std::memory_order_release);
      }
    }
  });
}

Finding GlobalHistory::stale_finding(uint32_t write, const MemoryAccess& access, uint64_t address) const {
  return {fmt::format("{} is read through the read-only cache, as by a texture, __ldg or a const __restrict__ pointer, "
                      "so it may be stale: this kernel writes it at",
                      memory_->describe_element(address)),
          access.pc, request_numbered(write / warp_size).pc, Status::wrong, EndCause::global_race};
}

Finding GlobalHistory::race_finding(uint32_t touch, AccessKind kind, const Accessor& accessor, unsigned lane,
                                    const MemoryAccess& access, uint64_t address) const {
  const Request& earlier = request_numbered(touch / warp_size);
  const ClusterOrder& order = *accessor.order;
  const std::string other = earlier.launch + 1 == launches_.size() ? order.name_of(thread_of(touch), earlier.cluster)
                            : earlier.launch == overlapped_launch_
                                ? "the kernel before, which this dependent launch has not waited for yet,"
                                : "a kernel on another stream";
  return {fmt::format("a race in global memory, on {}: nothing orders {} by {} here and {} by {} at {}",
                      memory_->describe_element(address), access_text(access.kind),
                      order.name_of(accessor.warp * warp_size + lane, accessor.cluster), access_text(kind), other,
                      launches_[earlier.launch].kernel->lines[earlier.pc].text()),
          access.pc, std::nullopt, Status::wrong, EndCause::global_race};
}

}  // namespace warpsweep::emulator
