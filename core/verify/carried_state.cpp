#include "verify/carried_state.hpp"

#include <algorithm>

#include "model/text.hpp"

namespace warpsweep {
namespace {

std::string label_of(const DeviceVariable& variable) { return "the variable `" + plain_label(variable.name) + "`"; }

bool differs(const Difference& difference) { return difference.first.has_value(); }

Comparison with_blank(const Region& region) { return {region, nullptr, Buffer::blank_byte}; }

// The offset at which the region's blank tail starts, as a multiple of `unit`. The byte at `first` is not blank.
uint64_t end_of_written(Device& device, const Region& region, uint64_t first, uint64_t unit) {
  const auto is_blank_from = [&](uint64_t units) {
    const uint64_t offset = std::min(units * unit, region.size);
    return !differs(device.compare({with_blank(region.part(offset, region.size - offset))}).front());
  };
  uint64_t written = first / unit;
  uint64_t blank = (region.size - 1) / unit;
  if (!is_blank_from(blank)) return region.size;
  while (blank - written > 1) {
    const uint64_t middle = (written + blank) / 2;
    (is_blank_from(middle) ? blank : written) = middle;
  }
  return blank * unit;
}

}  // namespace

CarriedState::CarriedState(Device& device, const Fixture& fixture) : device_(&device) {
  std::vector<const Buffer*> scratch = fixture.buffers();
  std::erase_if(scratch, [](const Buffer* buffer) { return buffer->spec().role != BufferRole::scratch; });
  const std::vector<Difference> differences =
      device.compare(transformed(scratch, [](const Buffer* buffer) { return with_blank(buffer->region()); }));
  for (size_t i = 0; i < scratch.size(); ++i) add_scratch(*scratch[i], differences[i].first);
  for (const DeviceVariable& variable : fixture.variables()) watch(label_of(variable), variable.region, true);
}

void CarriedState::add_scratch(const Buffer& buffer, std::optional<uint64_t> first_written) {
  // What `prepare` wrote may itself begin or end like blank memory, for a few bytes.
  constexpr uint64_t unit = 8;
  constexpr uint64_t least_blank_part = 16;
  const Region& region = buffer.region();
  if (!first_written) {
    if (region.size > 0) blank_.push_back({&buffer, region});
    return;
  }
  uint64_t start = *first_written / unit * unit;
  uint64_t end = end_of_written(*device_, region, *first_written, unit);
  if (start < least_blank_part) start = 0;
  if (region.size - end < least_blank_part) end = region.size;
  for (const Region& part : {region.part(0, start), region.part(end, region.size - end)}) {
    if (part.size > 0) blank_.push_back({&buffer, part});
  }
  watch(buffer.spec().label, region.part(start, end - start), false);
}

Allocation CarriedState::copy_of(const Region& region) const {
  Allocation copy;
  try {
    copy = device_->allocate(space_of_copies(region.space), region.size + 1);
  } catch (const CaseEnded& ended) {
    if (ended.status() != Status::skipped) throw;
    return {};
  }
  device_->copy({copy.get(), region.size, region.space}, region.data);
  return copy;
}

void CarriedState::watch(const std::string& label, const Region& region, bool is_variable) {
  if (Allocation copy = copy_of(region)) prepared_.push_back({label, region, is_variable, std::move(copy), {}});
}

std::vector<Difference> CarriedState::compare_prepared(bool with_latest) const {
  std::vector<Comparison> comparisons;
  comparisons.reserve(prepared_.size());
  for (const Prepared& one : prepared_) {
    const Allocation& copy = with_latest && one.after_first_launch ? one.after_first_launch : one.before_any_launch;
    comparisons.push_back({one.region, copy.get()});
  }
  return device_->compare(comparisons);
}

bool CarriedState::note_first_launch() {
  const std::vector<Difference> differences = compare_prepared(false);
  for (size_t i = 0; i < prepared_.size(); ++i) {
    const Region& region = prepared_[i].region;
    if (differs(differences[i])) prepared_[i].after_first_launch = copy_of(region);
  }
  return has_changed();
}

void CarriedState::note_second_launch() {
  const std::vector<Difference> differences = compare_prepared(true);
  is_settled_ = std::ranges::none_of(differences, differs);
  for (size_t i = 0; i < prepared_.size(); ++i) {
    Prepared& one = prepared_[i];
    if (!differs(differences[i]) || !one.after_first_launch) continue;
    one.after_second_launch = copy_of(one.region);
    if (!one.after_second_launch) one.after_first_launch.reset();
  }
}

std::vector<std::string> CarriedState::changed_labels() const {
  std::vector<std::string> labels;
  for (const Prepared& one : prepared_) {
    if (one.after_first_launch) labels.push_back(one.label);
  }
  return labels;
}

uint64_t CarriedState::settled_bytes() const {
  uint64_t bytes = 0;
  for (const Prepared& one : prepared_) bytes += is_settled_ && one.after_first_launch ? one.region.size : 0;
  return bytes;
}

void CarriedState::restore_if_settled() const {
  if (is_settled_) restore();
}

void CarriedState::restore() const {
  for (const Prepared& one : prepared_) {
    if (one.after_first_launch) device_->copy(one.region, one.before_any_launch.get());
  }
}

void CarriedState::nudge(bool upward, bool spares_flags) const {
  for (const Blank& blank : blank_)
    device_->rewrite(Nudge{.region = blank.region, .upward = upward, .spares_flags = spares_flags});
  for (const Prepared& one : prepared_) {
    if (!one.after_first_launch) continue;
    const Allocation& second = one.after_second_launch ? one.after_second_launch : one.after_first_launch;
    device_->rewrite(Nudge{one.region, one.before_any_launch.get(), one.after_first_launch.get(), second.get(), upward,
                           spares_flags});
  }
}

bool CarriedState::restore_variables() {
  std::erase_if(prepared_, [](const Prepared& one) { return !one.is_variable; });
  restore_if_settled();
  return std::ranges::none_of(compare_prepared(false), differs);
}

}  // namespace warpsweep
