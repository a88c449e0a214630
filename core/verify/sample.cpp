#include "verify/sample.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "model/statistics.hpp"

namespace warpsweep {
namespace {

// In rising order.
std::vector<double> sizes_without_fillers(const std::vector<double>& values) {
  std::vector<double> all;
  for (const double value : values) {
    if (std::isfinite(value) && value != 0) all.push_back(std::abs(value));
  }
  std::ranges::sort(all);
  const auto most_repeats = std::max<std::ptrdiff_t>(2, std::ssize(values) / 16);
  std::vector<double> sizes;
  for (auto first = all.begin(), end = first; first != all.end(); first = end) {
    end = std::upper_bound(first, all.end(), *first);
    if (end - first <= most_repeats) sizes.insert(sizes.end(), first, end);
  }
  return sizes;
}

}  // namespace

Sample::Sample(uint64_t count, uint64_t element_bytes) : element_bytes_(element_bytes) {
  constexpr uint64_t most_elements = 4096;
  constexpr uint64_t most_bytes = 1 << 20;
  const uint64_t size = std::min({count, most_elements, most_bytes / element_bytes + 1});
  // One element at random from each part: an even stride could see nothing but a matrix's border.
  for (uint64_t part = 0; part < size; ++part) {
    const uint64_t first = part * count / size;
    indices_.push_back(first + random_bits(0, part) % ((part + 1) * count / size - first));
  }
  bytes_.resize(size * element_bytes);
}

// Pieces do not overlap, so several threads may call the generator at once.
Generator Sample::collecting(const Generator& generator) {
  return [this, generator](uint64_t first, uint64_t count, void* out) {
    generator(first, count, out);
    for (auto index = std::ranges::lower_bound(indices_, first); index != indices_.end() && *index < first + count;
         ++index) {
      std::memcpy(&bytes_[static_cast<size_t>(index - indices_.begin()) * element_bytes_],
                  static_cast<const std::byte*>(out) + (*index - first) * element_bytes_, element_bytes_);
    }
  };
}

std::vector<double> Sample::values_of(const Member& member) const {
  std::vector<double> values;
  for (size_t offset = member.offset; offset < bytes_.size(); offset += element_bytes_)
    values.push_back(static_cast<double>(number_value(*member.type, &bytes_[offset])));
  return values;
}

// Cancellation also leaves small results, but those thin out steadily toward zero. A group of its own has many values
// just below some size, and few in a wide range above that size.
double typical_size(const std::vector<double>& values) {
  constexpr std::ptrdiff_t least_group = 8;
  const std::vector<double> sizes = sizes_without_fillers(values);
  if (sizes.empty()) return 0;
  const auto count_up_to = [&](double size) { return std::ranges::upper_bound(sizes, size) - sizes.begin(); };
  for (size_t i = 0; i < sizes.size() / 2; ++i) {
    const std::ptrdiff_t up_to = count_up_to(sizes[i]);
    const std::ptrdiff_t below = up_to - count_up_to(sizes[i] / 8);
    if (below >= least_group && 4 * (count_up_to(64 * sizes[i]) - up_to) < below) return sizes[i / 2];
  }
  return sizes[sizes.size() / 2];
}

}  // namespace warpsweep
