// What a plugin can set on the GPU or the runner's streams, and that would change a later case's time.
#pragma once

#include <array>
#include <map>

#include "gpu/streams.hpp"

namespace warpsweep::cuda {

// A plugin may have spoiled the context, so neither saving nor restoring fails.
class SavedSettings {
 public:
  explicit SavedSettings(const Streams& streams);
  // A stream that is new since then gets the attributes that the main one had in `first`.
  void restore(const Streams& streams, const SavedSettings& first) const;
  // Whether a stream has an access window, or the limit on persisting L2 is not that of `first`.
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
