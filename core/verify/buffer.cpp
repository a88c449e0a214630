#include "verify/buffer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace warpsweep {
namespace {

constexpr uint64_t guard_bytes = 64 << 10;
// More than any machine has, and small enough that adding the guards cannot overflow.
constexpr uint64_t largest_buffer_bytes = uint64_t{1} << 50;

// A kernel that overruns two buffers may copy or add one guard to the other, so neighbours get different patterns. Read
// as floats, an input's pattern is larger than a result's, so that their sum cannot round back to the result's.
uint8_t guard_byte_for(BufferRole role, size_t number) {
  return static_cast<uint8_t>((role == BufferRole::input ? 0x60 : 0x40) + number % 16);
}

}  // namespace

bool BufferSpec::has_reals() const {
  return std::ranges::any_of(members, [](const Member& member) { return member.type->is_real(); });
}

uint8_t BufferSpec::byte_of(Poison poison) const {
  constexpr uint8_t sign_bit = 0x80;
  uint8_t large = ElementType{}.large_byte;
  for (const Member& member : members) large = std::min(large, member.type->large_byte);
  return std::array<uint8_t, 4>{0xff, large, static_cast<uint8_t>(large | sign_bit), 0}.at(static_cast<size_t>(poison));
}

Buffer::Buffer(Device& device, BufferSpec spec, const Generator& initial, size_t number, Fence fence, KeptContents kept)
    : device_(&device), spec_(std::move(spec)), guard_byte_(guard_byte_for(spec_.role, number)) {
  if (spec_.count > largest_buffer_bytes / spec_.element_bytes) {
    throw CaseEnded(Status::skipped,
                    fmt::format("not enough memory for the {} elements of {}", spec_.count, spec_.label),
                    EndCause::out_of_memory);
  }
  const uint64_t bytes = spec_.count * spec_.element_bytes;
  if (fence != Fence::none && spec_.space == MemoryKind::device) {
    place_against(fence, bytes);
  } else {
    memory_ = device.allocate_buffer(spec_.space, bytes + 2 * guard_bytes);
    before_ = {memory_.get(), guard_bytes, spec_.space};
    region_ = before_.part(guard_bytes, bytes);
    after_ = region_.part(bytes, guard_bytes);
  }
  if (Tracer* tracer = device.tracer())
    tracer->expose(region_, spec_.label, spec_.element_bytes,
                   spec_.role == BufferRole::input ? BufferUse::input : BufferUse::writable);
  device.fill(before_, guard_byte_);
  device.fill(after_, guard_byte_);
  if (spec_.role == BufferRole::scratch) mark_blank();
  if (bytes == 0 || (spec_.role != BufferRole::input && spec_.role != BufferRole::inout)) return;

  if (kept.fit(region_)) {
    pristine_ = std::move(kept.memory);
    sample_ = std::move(kept.sample);
    reset();
  } else {
    pristine_ = device.allocate(space_of_copies(spec_.space), bytes);
    refill(initial);
  }
}

void Buffer::refill(const Generator& initial) {
  if (!pristine_) return;
  sample_ = {spec_.count, spec_.element_bytes};
  device_->generate(region_, spec_.element_bytes, sample_.collecting(initial));
  keep_contents();
}

// Kernels may rely on cudaMalloc's alignment, which can leave a gap before the unmapped page. The gap holds NaN, which
// spoils even a product with 0.
void Buffer::place_against(Fence fence, uint64_t bytes) {
  FencedMemory fenced = device_->allocate_fenced(bytes);
  memory_ = std::move(fenced.memory);
  guard_byte_ = spec_.byte_of(Poison::all_ones);
  const Region pages{memory_.get(), fenced.bytes};
  const uint64_t start = fenced.offset_against(fence, bytes);
  const uint64_t bytes_before = std::min(start, guard_bytes);
  before_ = pages.part(start - bytes_before, bytes_before);
  region_ = pages.part(start, bytes);
  after_ = region_.part(bytes, std::min(pages.size - start - bytes, guard_bytes));
}

bool Buffer::holds(const void* address) const {
  return reinterpret_cast<uintptr_t>(address) - reinterpret_cast<uintptr_t>(region_.data) <= region_.size;
}

bool Buffer::spans_its_type() const {
  if (!pristine_ || spec_.members.empty() || spec_.has_reals()) return false;
  const auto [lowest, highest] = std::ranges::minmax(sample_.values_of(spec_.members.front()));
  return highest - lowest > std::ldexp(0.5, static_cast<int>(8 * spec_.members.front().type->bytes));
}

void Buffer::keep_contents() const {
  if (pristine_) device_->copy({pristine_.get(), region_.size, spec_.space}, region_.data);
}

void Buffer::reset() const {
  if (pristine_) device_->copy(region_, pristine_.get());
}

void reset_inputs(const std::vector<const Buffer*>& buffers) {
  for (const Buffer* buffer : buffers) {
    if (buffer->spec().role == BufferRole::input) buffer->reset();
  }
}

void Buffer::add_inspections(std::vector<Inspection>& inspections) const {
  const uint64_t size = spec_.element_bytes;
  inspections.push_back({{after_, nullptr, guard_byte_},
                         [this, size](uint64_t offset) {
                           return fmt::format("a write past the end of {}, at index {}; it has {} elements",
                                              spec_.label, spec_.count + offset / size, spec_.count);
                         },
                         EndCause::stray_access});
  inspections.push_back({{before_, nullptr, guard_byte_},
                         [this, size](uint64_t offset) {
                           return fmt::format("a write before the start of {}, at index -{}", spec_.label,
                                              (before_.size - offset + size - 1) / size);
                         },
                         EndCause::stray_access});
  if (spec_.role != BufferRole::input || !pristine_) return;
  inspections.push_back({{region_, pristine_.get()}, [this, size](uint64_t offset) {
                           return fmt::format("{} was changed at index {}; make it an inout if that is meant",
                                              spec_.label, offset / size);
                         }});
}

}  // namespace warpsweep
