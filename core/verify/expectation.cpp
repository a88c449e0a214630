#include "verify/expectation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <mutex>

#include "model/statistics.hpp"
#include "verify/tolerances.hpp"

namespace warpsweep {
namespace {

// Elements from all over the reference, collected while the reference is generated.
class ReferenceSample {
 public:
  ReferenceSample(uint64_t count, uint64_t element_bytes) : element_bytes_(element_bytes) {
    // An even stride could see nothing but a matrix's border.
    for (uint64_t i = 0; i < std::min(count, most_elements); ++i)
      indices_.push_back(count <= most_elements ? i : random_bits(0, i) % count);
    bytes_.resize(indices_.size() * element_bytes);
  }

  // Pieces do not overlap, so several threads may call this at once.
  void take_from(uint64_t first, uint64_t count, const void* piece) {
    take_non_zero(first, count, static_cast<const std::byte*>(piece));
    for (size_t i = 0; i < indices_.size(); ++i) {
      if (indices_[i] - first >= count) continue;
      std::memcpy(&bytes_[i * element_bytes_],
                  static_cast<const std::byte*>(piece) + (indices_[i] - first) * element_bytes_, element_bytes_);
    }
  }

  // A sparse reference's sample may be all zeros. Returns `member` of the reference's first non-zero element, or 0.
  [[nodiscard]] double first_non_zero(const Member& member) const {
    return non_zero_.empty() ? 0 : real_value(*member.type, &non_zero_[member.offset]);
  }

  [[nodiscard]] std::vector<double> values_of(const Member& member) const {
    std::vector<double> values;
    for (size_t offset = member.offset; offset < bytes_.size(); offset += element_bytes_)
      values.push_back(real_value(*member.type, &bytes_[offset]));
    return values;
  }

 private:
  static constexpr uint64_t most_elements = 64;

  void take_non_zero(uint64_t first, uint64_t count, const std::byte* piece) {
    const std::byte* end = piece + count * element_bytes_;
    const std::byte* found = std::find_if(piece, end, [](std::byte one) { return one != std::byte{0}; });
    const uint64_t index = static_cast<uint64_t>(found - piece) / element_bytes_;
    const std::lock_guard lock(mutex_);
    if (found == end || first + index > non_zero_index_) return;
    non_zero_index_ = first + index;
    non_zero_.assign(piece + index * element_bytes_, piece + (index + 1) * element_bytes_);
  }

  uint64_t element_bytes_;
  std::vector<uint64_t> indices_;
  std::vector<std::byte> bytes_, non_zero_;
  uint64_t non_zero_index_ = UINT64_MAX;
  std::mutex mutex_;
};

// NaN in a reference's plain f32 or f64 is more often a mistake than meant, unless the answer is to be exact. In any
// other element, a NaN with the same bits passes.
NanMatches nan_matches_for(const BufferSpec& spec, const Member& member, const AskedTolerance& asked) {
  if (asked.by_plugin == Tolerance{} || asked.by_spec == Tolerance{}) return NanMatches::any_nan;
  const bool is_plain = member.type->bytes == spec.element_bytes && member.type->bytes >= sizeof(float);
  return is_plain ? NanMatches::nothing : NanMatches::same_bits;
}

}  // namespace

Expectation::Expectation(Device& device, const Buffer& buffer, const Region& actual, const Generator& reference,
                         const AskedTolerance& asked)
    : device_(&device),
      buffer_(&buffer),
      is_described_(asked.is_described),
      values_(device.allocate(actual.space, actual.size + 1)) {
  const BufferSpec& spec = buffer.spec();
  ReferenceSample sample(actual.size / spec.element_bytes, spec.element_bytes);
  device.generate({values_.get(), actual.size, actual.space}, spec.element_bytes,
                  [&](uint64_t first, uint64_t count, void* out) {
                    reference(first, count, out);
                    sample.take_from(first, count, out);
                  });
  for (const Member& member : spec.members) {
    if (!member.type->is_real()) continue;
    const std::vector<double> values = sample.values_of(member);
    const double typical = typical_size(values);
    const Tolerance tolerance =
        asked.by_spec.value_or(asked.by_plugin.value_or(usual_tolerance(*member.type, typical)));
    const Comparison comparison{.actual = actual,
                                .expected = values_.get(),
                                .element_bytes = spec.element_bytes,
                                .real = member.type,
                                .real_offset = member.offset,
                                .tolerance = tolerance,
                                .nan_matches = nan_matches_for(spec, member, asked)};
    parts_.push_back({comparison, typical,
                      is_too_wide(tolerance, typical > 0 ? values : std::vector{sample.first_non_zero(member)})});
  }
  add_other_bits(actual);
}

void Expectation::add_other_bits(const Region& actual) {
  std::vector<uint8_t> mask = buffer_->spec().value_bits;
  for (const Part& part : parts_) std::memset(&mask[part.comparison.real_offset], 0, part.comparison.real->bytes);
  const auto is_all = [&](uint8_t bits) { return static_cast<size_t>(std::ranges::count(mask, bits)) == mask.size(); };
  if (is_all(0)) return;
  if (!is_all(0xff)) {
    mask_ = device_->allocate(actual.space, mask.size());
    device_->generate({mask_.get(), mask.size(), actual.space}, 1,
                      [&](uint64_t first, uint64_t count, void* out) { std::memcpy(out, &mask[first], count); });
  }
  parts_.push_back({{.actual = actual, .expected = values_.get(), .element_bytes = mask.size(), .mask = mask_.get()}});
}

std::string Expectation::tolerance_text(const Tolerance& tolerance) const {
  return is_described_ ? spec_text(tolerance) : sdk_text(tolerance);
}

uint64_t Expectation::index_at(const Part& part, uint64_t offset) const {
  return static_cast<uint64_t>(part.comparison.actual.data + offset - buffer_->region().data) /
         buffer_->spec().element_bytes;
}

std::string Expectation::explain(const Part& part, uint64_t offset, std::optional<Poison> poison) const {
  const BufferSpec& spec = buffer_->spec();
  const Region& actual = part.comparison.actual;
  const uint64_t within = offset % spec.element_bytes;
  auto member =
      std::ranges::find_if(spec.members, [&](const Member& one) { return within - one.offset < one.type->bytes; });
  const bool is_number = member != spec.members.end();
  const uint64_t start = is_number ? member->offset : within;
  const uint64_t bytes = is_number ? member->type->bytes : 1;
  const std::string place = fmt::format("index {}", index_at(part, offset)) +
                            (bytes == spec.element_bytes ? "" : fmt::format(" (byte {} of the element)", start));

  std::array<uint8_t, 8> found{};
  std::array<uint8_t, 8> wanted{};
  device_->read(found.data(), actual.part(offset - within + start, bytes));
  device_->read(wanted.data(), {values_.get() + (offset - within + start), bytes, actual.space});
  const auto text = [&](const std::array<uint8_t, 8>& value) {
    return is_number ? number_text(*member->type, value.data()) : fmt::format("{:#04x}", value.front());
  };
  const bool expects_nan = part.comparison.real != nullptr && std::isnan(real_value(*member->type, wanted.data()));
  if (expects_nan && part.comparison.nan_matches != NanMatches::any_nan) {
    return fmt::format("the reference for {} has nan at {}; if that is meant, give {}", spec.label, place,
                       is_described_ ? "it a `tolerance` of " + spec_text({}) : "expect() ws::exactly");
  }
  if (spec.role == BufferRole::output && poison.value_or(Poison::zeros) != Poison::zeros &&
      std::all_of(found.data(), found.data() + bytes, [&](uint8_t byte) { return byte == spec.byte_of(*poison); }))
    return fmt::format("{} was not written at {}, where {} is expected", spec.label, place, text(wanted));
  const Tolerance& allowed = part.comparison.tolerance;
  return fmt::format("{} has {} at {}, where {} is expected{}", spec.label, text(found), place, text(wanted),
                     allowed.is_exact() ? "" : ", within " + tolerance_text(allowed));
}

}  // namespace warpsweep
