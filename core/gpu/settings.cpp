#include "gpu/settings.hpp"

#include <algorithm>
#include <cstring>

namespace warpsweep::cuda {

SavedSettings::Attributes SavedSettings::attributes_of(Stream stream) {
  Attributes values{};
  for (size_t i = 0; i < attributes.size(); ++i) cudaStreamGetAttribute(stream, attributes[i], &values[i]);
  return values;
}

SavedSettings::SavedSettings(const Streams& streams) {
  for (size_t i = 0; i < limits.size(); ++i) cudaDeviceGetLimit(&limits_[i], limits[i]);
  cudaDeviceGetCacheConfig(&cache_preference_);
  for (Stream stream : streams.all()) streams_[stream] = attributes_of(stream);
  cudaGetLastError();  // An older GPU lacks some of these settings.
}

void SavedSettings::restore(const Streams& streams, const SavedSettings& first) const {
  const SavedSettings now(streams);
  for (const auto& [stream, values] : now.streams_) {
    const Attributes& wanted = streams_.contains(stream) ? streams_.at(stream) : first.streams_.at(streams.main());
    for (size_t i = 0; i < attributes.size(); ++i) {
      if (std::memcmp(values[i].pad, wanted[i].pad, sizeof values[i].pad) != 0)
        cudaStreamSetAttribute(stream, attributes[i], &wanted[i]);
    }
  }
  cudaCtxResetPersistingL2Cache();
  for (size_t i = 0; i < limits.size(); ++i) {
    if (now.limits_[i] != limits_[i]) cudaDeviceSetLimit(limits[i], limits_[i]);
  }
  if (now.cache_preference_ != cache_preference_) cudaDeviceSetCacheConfig(cache_preference_);
  cudaGetLastError();
}

bool SavedSettings::uses_persisting_l2(const SavedSettings& first) const {
  static_assert(limits.front() == cudaLimitPersistingL2CacheSize &&
                attributes.front() == cudaStreamAttributeAccessPolicyWindow);
  return limits_.front() != first.limits_.front() || std::ranges::any_of(streams_, [](const auto& stream) {
           return stream.second.front().accessPolicyWindow.num_bytes > 0;
         });
}

}  // namespace warpsweep::cuda
