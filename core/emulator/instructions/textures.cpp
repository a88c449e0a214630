// tex: reads a texture object in one, two or three dimensions, as the CUDA Programming Guide describes it.
#include <warpsweep/emulator_abi.h>

#include "emulator/instructions/accesses.hpp"
#include "emulator/instructions/real_formats.hpp"

namespace warpsweep::emulator {
namespace {

// These follow CUDA's enums.
enum class AddressMode : uint8_t { wrap, clamp, mirror, border };
enum class ChannelKind : uint8_t { signed_integer, unsigned_integer, real };

using Texel = std::array<uint32_t, 4>;
using TexelIndex = std::array<int64_t, 3>;

// One lane's reads of one texture.
class Sampler {
 public:
  Sampler(Warp& warp, unsigned lane, const MemoryAccess& access, uint64_t handle)
      : warp_(&warp), lane_(lane), access_(&access) {
    std::memcpy(&texture_, locate_one(warp, access, lane, handle, sizeof texture_), sizeof texture_);
  }

  // Empty outside the texture.
  [[nodiscard]] std::optional<Texel> at(const TexelIndex& index) const {
    for (size_t side = 0; side < index.size(); ++side) {
      if (static_cast<uint64_t>(index[side]) >= texture_.sides[side]) return {};
    }
    const uint64_t bytes = texture_.channel_bytes, texel_bytes = bytes * texture_.channels;
    const uint64_t row = static_cast<uint64_t>(index[2]) * texture_.sides[1] + static_cast<uint64_t>(index[1]);
    const uint64_t offset = row * texture_.row_bytes + static_cast<uint64_t>(index[0]) * texel_bytes;
    const std::byte* place =
        locate_one(*warp_, *access_, lane_, reinterpret_cast<uintptr_t>(texture_.texels) + offset, texel_bytes);
    Texel texel{};
    for (uint32_t i = 0; i < texture_.channels; ++i) texel.at(i) = widened(read_bytes(place + i * bytes, bytes));
    return texel;
  }

  // Interpolation has weights of eight bits.
  [[nodiscard]] Texel sample(std::span<const float> point) const {
    constexpr double steps = 256, farthest = 1e15;
    TexelIndex first{};
    std::array<double, 3> weights{};
    for (size_t side = 0; side < point.size(); ++side) {
      double x = point[side] * static_cast<double>(texture_.has_unit_coordinates != 0 ? texture_.sides[side] : 1);
      x = std::isnan(x) ? 0 : std::clamp(x, -farthest, farthest);
      if (texture_.interpolates != 0) x = std::floor((x - 0.5) * steps + 0.5) / steps;
      first.at(side) = static_cast<int64_t>(std::floor(x));
      weights.at(side) = x - std::floor(x);
    }
    if (texture_.interpolates == 0) return addressed(first);
    std::array<double, 4> sums{};
    for (unsigned corner = 0; corner < 1U << point.size(); ++corner) {
      TexelIndex index = first;
      double weight = 1;
      for (size_t side = 0; side < point.size(); ++side) {
        index.at(side) += corner >> side & 1;
        weight *= (corner >> side & 1) != 0 ? weights.at(side) : 1 - weights.at(side);
      }
      const Texel texel = weight > 0 ? addressed(index) : Texel{};
      for (size_t i = 0; i < sums.size(); ++i) sums[i] += weight * std::bit_cast<float>(texel[i]);
    }
    Texel result;
    std::ranges::transform(sums, result.begin(), [](double sum) { return to_word(static_cast<float>(sum)); });
    return result;
  }

 private:
  [[nodiscard]] uint32_t widened(uint64_t bits) const {
    const auto kind = static_cast<ChannelKind>(texture_.kind);
    const unsigned width = 8 * texture_.channel_bytes;
    if (kind == ChannelKind::real)
      return width == 16 ? to_word(real_from_bits(formats::f16_format, bits)) : static_cast<uint32_t>(bits);
    const bool is_signed = kind == ChannelKind::signed_integer;
    const auto value = static_cast<int64_t>(extended(bits, width, is_signed));
    if (texture_.has_unit_values == 0) return static_cast<uint32_t>(value);
    return to_word(
        std::max(-1.0F, static_cast<float>(value) / static_cast<float>(low_bits(width - (is_signed ? 1 : 0)))));
  }

  // Only coordinates from 0 to 1 wrap or mirror.
  [[nodiscard]] Texel addressed(TexelIndex index) const {
    for (size_t side = 0; side < index.size(); ++side) {
      const auto mode = static_cast<AddressMode>(texture_.address_modes[side]);
      const auto size = static_cast<int64_t>(texture_.sides[side]);
      int64_t& i = index[side];
      if (mode == AddressMode::border) continue;
      if (mode == AddressMode::clamp || texture_.has_unit_coordinates == 0) i = std::clamp<int64_t>(i, 0, size - 1);
      i = (i % (2 * size) + 2 * size) % (2 * size);
      if (i >= size) i = mode == AddressMode::wrap ? i - size : 2 * size - 1 - i;
    }
    return at(index).value_or(std::bit_cast<Texel>(texture_.border));
  }

  Warp* warp_;
  unsigned lane_;
  const MemoryAccess* access_;
  ws_texture texture_;
};

void decode_texture_read(Decoder& decoder) {
  const std::string_view geometry = decoder.take_one_of({"1d", "2d", "3d"});
  if (geometry.empty() || !decoder.take("v4") || decoder.operand_count() != 2) decoder.refuse();
  const Type result = decoder.take_type(), coordinate = decoder.take_type();
  const auto sides = static_cast<size_t>(geometry[0] - '0');
  const Address handle = decoder.address(1, Space::global);
  const std::vector<Operand>& parts = decoder.operand(1).parts;
  if (result.bits != 32 || parts.size() <= sides || decoder.parts(0).size() != 4) decoder.refuse();
  std::vector<Slot> point, channels;
  for (size_t side = 0; side < sides; ++side) point.push_back(decoder.input(parts[side + 1], coordinate));
  for (const Operand& part : decoder.parts(0)) channels.push_back(decoder.output(part, false));
  const MemoryAccess access = decoder.access(handle, AccessKind::load, 1);
  emit_for_each_lane(decoder, [=, is_real = coordinate.is_real()](Warp& warp, unsigned lane) {
    const Sampler sampler(warp, lane, access, warp.registers.get(handle.base, lane));
    TexelIndex index{};
    std::array<float, 3> reals{};
    for (size_t side = 0; side < sides; ++side) {
      index.at(side) = warp.registers.at<int32_t>(point[side], lane);
      reals.at(side) = warp.registers.at<float>(point[side], lane);
    }
    // A GPU reads a line as a plane, at y = 0, so a border is blended in from above.
    const Texel texel =
        is_real ? sampler.sample({reals.data(), std::max<size_t>(sides, 2)}) : sampler.at(index).value_or(Texel{});
    for (size_t i = 0; i < texel.size(); ++i) warp.registers.set(channels[i], lane, texel[i]);
  });
}

}  // namespace

InstructionTable texture_instructions() { return {{"tex", decode_texture_read}}; }

}  // namespace warpsweep::emulator
