// Settings of the GPU and the runner's streams that a plugin can change, and that would change a later case's time.
#pragma once

#include <array>
#include <map>

#include "gpu/streams.hpp"

namespace warpsweep::cuda {

// A snapshot of the settings. A plugin may have spoiled the context, so saving and restoring ignore CUDA errors.
class SavedSettings {
 public:
  explicit SavedSettings(const Streams& streams);
  // A stream made since this snapshot gets the attributes that the main stream had in `first`.
  void restore(const Streams& streams, const SavedSettings& first) const;
  // Whether a stream has an access window, or the limit on persisting L2 differs from the limit in `first`.
  [[nodiscard]] bool uses_persisting_l2(const SavedSettings& first) const;

 private:
  static constexpr std::array limits{cudaLimitPersistingL2CacheSize, cudaLimitMaxL2FetchGranularity};
  static constexpr std::array attributes{cudaStreamAttributeAccessPolicyWindow, cudaStreamAttributePriority,
                                         cudaStreamAttributeSynchronizationPolicy, cudaStreamAttributeMemSyncDomain,
                                         cudaStreamAttributeMemSyncDomainMap};
  using Attributes = std::array<cudaStreamAttrValue, attributes.size()>;

  static Attributes attributes_of(Stream stream);

  std::array<size_t, limits.size()> limits_{};
  cudaFuncCache cache_preference_ = cudaFuncCachePreferNone;
  std::map<Stream, Attributes> streams_;
};

}  // namespace warpsweep::cuda
